import type { Problem } from "../../core/errors.ts";
import { listSome } from "../../core/text/phrases.ts";

/** Names what could not be read. Empty if everything could. */
export const skippedText = (problems: readonly Problem[]): string =>
  listSome(
    problems.map(({ message, fix }) => `Skipped ${message} ${fix}`),
    10,
    "\n",
  );
