// `aidlc import`.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt, WorkflowError } from "../../../core/errors.ts";
import { readBytes } from "../../../core/files/read.ts";
import { findRoot, repositoryOf } from "../../../core/files/root.ts";
import { printLine } from "../../../core/files/stdio.ts";
import { createFile } from "../../../core/files/write.ts";
import { SPACES } from "../../../core/layout.ts";
import { listSome, paragraphs, printable } from "../../../core/text/phrases.ts";
import { BACKUP, hostsSwitchedOff, stepsToSwitchOff } from "../../import/old-hooks.ts";
import { takeOver } from "../../import/take-over.ts";
import { carryOut, type Step } from "../../install/plan.ts";
import { isSetUp } from "../../install/set-up.ts";
import { confirm, isPersonWatching } from "../../terminal/prompt.ts";
import type { Invocation, Report } from "../command.ts";
import { describeTakeOver, summarizeTakeOver } from "./import-text.ts";
import { init } from "./init.ts";

export async function importWorkspace(invocation: Invocation): Promise<Report> {
  const { cwd, has } = invocation;
  const root = findRoot(cwd);
  if (!root) throw noWorkspace(cwd);
  const dryRun = has("dry-run");
  const taken = await takeOver(root, dryRun);
  const summary = summarizeTakeOver(taken);
  const account = describeTakeOver(summary, dryRun);

  const { value: steps = [], problem } = attempt(() => stepsToSwitchOff(root));
  const paths = steps.map(({ path }) => path);
  const stillOn = `AI-DLC v2 is still switched on, in ${listSome(paths, 3)}.`;
  const asks = steps.length > 0 && !dryRun && !has("switch-hooks") && !has("json") && isPersonWatching();
  if (asks) printLine(printable(`${account}\n\n${stillOn}`));
  const agrees = asks && (await confirm("Switch it off, and set aidlc up in its place?"));
  const switches = !dryRun && !problem && (agrees || has("switch-hooks"));

  const closing = [
    problem && `${problem.message} ${problem.fix}`,
    switches && (await switchOver(invocation, root, steps)),
    !switches &&
      steps.length > 0 &&
      `${asks ? "" : `${stillOn}\n`}\`aidlc import --switch-hooks\` switches it off, and sets aidlc up in its place.`,
    !switches && steps.length === 0 && !dryRun && !isSetUp(root) && "Next: `aidlc init` sets up your agent.",
    dryRun && "Nothing was written (--dry-run).",
  ];
  return {
    json: { dry_run: dryRun, ...summary, old_hooks: { files: paths, switched_off: switches && steps.length > 0 } },
    text: paragraphs(!asks && account, ...closing),
    failed: taken.failed.length > 0 || (problem !== undefined && has("switch-hooks")),
  };
}

async function switchOver({ cwd }: Invocation, root: string, steps: Step[]): Promise<string> {
  for (const { path } of steps) createFile(root, `${BACKUP}/${path}`, readBytes(root, path) ?? "", 0o600);
  carryOut(steps);
  const host = hostsSwitchedOff(steps).join(",");
  const flags = new Map(host ? [["host", host]] : []);
  const { text } = await init({ cwd, words: [], has: (flag) => flags.has(flag), text: (flag) => flags.get(flag) });
  return steps.length > 0 ? `AI-DLC v2 is switched off. Its files as they were are in ${BACKUP}/.\n${text}` : text;
}

function noWorkspace(cwd: string): WorkflowError {
  const isFlat = existsSync(join(repositoryOf(cwd)?.top ?? cwd, "aidlc-docs"));
  return new WorkflowError({
    code: "NOT_FOUND",
    message: `There is no ${SPACES} folder here${isFlat ? ", and aidlc-docs/ has an older layout, which cannot be imported" : ""}.`,
    fix: "Run it in the project that used AI-DLC v2, or start afresh with `aidlc init`.",
  });
}
