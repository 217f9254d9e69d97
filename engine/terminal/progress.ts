import { printErrorLine } from "../../core/files/stdio.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { RunOptions } from "../checks/runs.ts";

/** For a command that a person waits for. It goes to standard error, so that `--json` stays one object. */
export const SHOWING_PROGRESS: RunOptions = {
  patience: () => Number.POSITIVE_INFINITY,
  onStart({ command, folder, tests }, isOnBase) {
    const where = [folder && `in ${oneLine(folder)}`, isOnBase && "on the base", tests?.only && "for some tests"];
    printErrorLine(["Running", `\`${oneLine(command)}\``, ...where].filter(Boolean).join(" "));
  },
};
