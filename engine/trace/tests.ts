// Finds the test lines that belong to this intent. Every intent starts again at R1, so an older test proves nothing.

import { statSync } from "node:fs";
import { join } from "node:path";
import { lineKey } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { isTestCode } from "../../core/checks/test-files.ts";
import { peekText } from "../../core/files/read.ts";
import { filesWithoutGit } from "../../core/files/walk.ts";
import { intentDir } from "../../core/layout.ts";
import { MIB } from "../../core/limits.ts";
import { namesOtherIntent } from "../../core/trace/reading.ts";
import type { TestLine } from "../../core/trace/trace.ts";
import type { Intent } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "../records/record.ts";

const linesOf = (root: string, path: string): TestLine[] =>
  (peekText(root, path, 5 * MIB) ?? "").split(/\r?\n/).map((text, index) => ({ path, line: index + 1, text }));

function addedTo(root: string, { path, hunks }: FilePatch): TestLine[] {
  // Rust keeps its unit tests at the end of the file that they test.
  const inline = path.endsWith(".rs")
    ? linesOf(root, path).find(({ text }) => text.includes("#[cfg(test)]"))
    : undefined;
  const start = isTestCode(path) ? 0 : inline?.line;
  if (start === undefined) return [];
  return hunks
    .flat()
    .flatMap(({ sign, text, number }) => (sign === "+" && number > start ? { path, line: number, text } : []));
}

/** Without git, only a file's time shows whether this intent wrote it. */
function writtenSinceStart({ root, intent }: IntentRecord): TestLine[] {
  const timeOf = (path: string) => statSync(join(root, path), { throwIfNoEntry: false });
  const start = timeOf(intentDir(intent.ref))?.birthtimeMs ?? 0;
  return filesWithoutGit(root)
    .filter((path) => isTestCode(path) && (timeOf(path)?.mtimeMs ?? 0) >= start)
    .flatMap((path) => linesOf(root, path));
}

/** Once later work has begun, git cannot tell whose a line is, so the lines that a gate noted are looked up. */
function notedAtGate({ root, events }: IntentRecord): TestLine[] {
  const gate = events.findLast((event) => event.type === "GateOpened" && event.trace !== undefined);
  const noted = (gate?.type === "GateOpened" && gate.trace?.tests) || {};
  return Object.entries(noted).flatMap(([path, keys]) => {
    const known = new Set(keys);
    return linesOf(root, path).filter(({ text }) => known.has(lineKey(text)));
  });
}

export function noteOf(lines: readonly TestLine[]): Record<string, string[]> {
  const noted: Record<string, string[]> = {};
  for (const { path, text } of lines) noted[path] = [...(noted[path] ?? []), lineKey(text)];
  return noted;
}

/** `patches` is the intent's changes, undefined outside git, or `history` once later work has begun. */
export function testLinesOf(record: IntentRecord, patches: readonly FilePatch[] | "history" | undefined): TestLine[] {
  const lines = !patches
    ? writtenSinceStart(record)
    : [
        ...(patches === "history" ? [] : patches.flatMap((patch) => addedTo(record.root, patch))),
        ...notedAtGate(record),
      ];
  return lines.filter(({ text }) => /[\d０-９]/.test(text) && !namesOtherIntent(text, record.ref.id));
}

/** The tests that a gate found to cite a requirement of the specification, each as a line that cites its id. */
export function citingByName({ spec }: Intent, written: readonly TestLine[]): TestLine[] {
  const { changes = [], altered = [] } = spec?.drafted ?? {};
  return changes.flatMap(({ ids = [], tests = [] }) =>
    tests.flatMap(({ file, line, title }) => {
      const isGone = altered.some((each) => each.is_gone && each.file === file && each.title === title);
      const unsaid = ids.filter((id) => !written.some(({ path, text }) => path === file && text.includes(id)));
      return isGone || unsaid.length === 0 ? [] : { path: file, line, text: `${title} (${unsaid.join(", ")})` };
    }),
  );
}
