import { Script } from "node:vm";
import { type FilePatch, isBinaryMark, RENAMED } from "../../core/changes/patch.ts";
import { compilePattern, demandOf } from "../../core/checks/pattern.ts";
import { digestOf } from "../../core/digest.ts";
import { placeOf } from "../../core/errors.ts";
import type { Check, Finding } from "../../core/model/checks.ts";
import { withoutBom } from "../../core/text/encoding.ts";
import { globMatcher } from "../../core/text/globs.ts";
import { oneLine } from "../../core/text/phrases.ts";

export interface ChangedFile {
  path: string;
  /** Where it was, if the change moved it. */
  movedFrom?: string;
  added: { text: string; number: number }[];
  /** Set for a text that cannot be read here. `digest` is of its change. */
  unread?: { cause: string; digest: string; isEdited: boolean };
  /** The whole file as it is now; nothing if it is gone or is not text. */
  text(): string | undefined;
}

export function changedFilesOf(
  patches: readonly FilePatch[],
  read: (path: string) => string | undefined,
): ChangedFile[] {
  return patches.map(({ path, oldPath, hunks, marks, unlisted }) => {
    const [cause, isEdited] = [unlisted?.cause, hunks.length > 0 || marks.some(isBinaryMark)];
    let known: { text: string | undefined } | undefined;
    return {
      path,
      movedFrom: marks.some(({ text }) => text === RENAMED) ? oldPath : undefined,
      unread: cause ? { cause, digest: digestOf([hunks, marks]), isEdited } : undefined,
      added: cause ? [] : (unlisted?.added ?? addedIn(hunks)),
      text() {
        known ??= { text: cause ? undefined : (unlisted?.text ?? read(path)) };
        return known.text;
      },
    };
  });
}

const addedIn = (hunks: FilePatch["hunks"]) =>
  hunks
    .flat()
    .filter(({ sign }) => sign === "+")
    .map((line) => (line.number === 1 ? { ...line, text: withoutBom(line.text) } : line));

/** A check never judges the document that states it, which has to spell out what it forbids. */
function reachOf(check: Check): (path: string) => boolean {
  const matches = globMatcher(check.in);
  return (path) => path !== check.file && matches(path);
}

/** A file that was moved away is a change to the place that it left, which a command may have to judge. */
export function filesUnder<File extends { path: string; oldPath?: string }>(
  check: Check,
  files: readonly File[],
): File[] {
  const reaches = reachOf(check);
  return files.filter(({ path, oldPath = path }) => reaches(path) || (check.kind === "run" && reaches(oldPath)));
}

const wasMovedInto = (check: Check, { movedFrom }: ChangedFile) =>
  movedFrom !== undefined && !reachOf(check)(movedFrom);

/** A file that the check should judge and cannot must not pass for one that keeps to it. */
function notJudged(check: Check, file: ChangedFile): Finding[] {
  const { path, unread } = file;
  if (!unread || (check.kind === "forbid" && !unread.isEdited && !wasMovedInto(check, file))) return [];
  const rule = `"${oneLine(check.rule)}" (${placeOf(check.file, check.line)})`;
  return [
    {
      id: digestOf([demandOf(check), path, unread.digest], 8),
      code: "CHECK_NOT_RUN",
      rule: check.rule,
      rule_file: check.file,
      message: `${rule} did not run on ${oneLine(path, 300)}: ${unread.cause}`,
      file: path,
    },
  ];
}

/** All of a file is new to a check whose reach it was moved into. */
function linesNewTo(check: Check, file: ChangedFile): ChangedFile["added"] {
  const text = wasMovedInto(check, file) ? file.text() : undefined;
  if (!text) return file.added;
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((line, index) => ({ text: line, number: index + 1 }));
}

/** The findings of a `forbid` or `require`, or nothing if there was no file for it to judge. */
export function matchPattern(
  check: Check,
  changed: readonly ChangedFile[],
  milliseconds: number,
): Finding[] | undefined {
  const isJudged = (file: ChangedFile) =>
    (check.kind === "forbid" && file.added.length > 0) || file.text() !== undefined;
  const under = filesUnder(check, changed);
  const [files, unjudged] = [under.filter(isJudged), under.flatMap((file) => notJudged(check, file))];
  if (files.length + unjudged.length === 0) return undefined;

  const pattern = compilePattern(check.value);
  const finding = (code: Finding["code"], cause: string, file?: string, line?: number, text = ""): Finding => ({
    id: digestOf([demandOf(check), file, text.trim()], 8),
    code,
    rule: check.rule,
    rule_file: check.file,
    message: `${file ? `${placeOf(oneLine(file, 300), line)} breaks` : "Could not judge"} "${oneLine(check.rule)}" (${placeOf(check.file, check.line)}): ${cause}`,
    file,
    line,
  });

  const judged = files.map((file) =>
    check.kind === "forbid" ? linesNewTo(check, file) : [{ text: file.text() ?? "", number: 1 }],
  );
  // Only matching is timed, so that many findings or a slow disk do not pass for a runaway pattern.
  const hits = within(milliseconds, () =>
    judged.map((lines) => lines.filter(({ text }) => pattern.test(text) === (check.kind === "forbid"))),
  );
  if (!hits) {
    return [
      finding(
        "PATTERN_TIMEOUT",
        `its pattern ran for over ${milliseconds / 1000} seconds; take nested repeats such as (a+)+ out of it`,
      ),
    ];
  }
  const found = files.flatMap(({ path }, index) =>
    (hits[index] ?? []).map(({ text, number }) =>
      check.kind === "forbid"
        ? finding("FORBIDDEN", oneLine(text, 160) + noteOnSlashes(check, text), path, number, text)
        : finding("REQUIRED", `nothing in the file matches ${oneLine(check.value)}`, path, number),
    ),
  );
  return [...found, ...unjudged];
}

/** Whoever wrote `/tmp/` may have meant the folder, and would wonder at a finding on `tmpName`. */
function noteOnSlashes({ value }: Check, line: string): string {
  if (!/^\/[a-z\d_-]+\/$/i.test(value) || line.includes(value)) return "";
  return ` (the slashes of ${value} only enclose the pattern; as text they are written ${value.replaceAll("/", "\\/")})`;
}

/** A script's timeout is the one thing that interrupts a regular expression in mid-backtrack. */
function within<T>(timeout: number, work: () => T): T | undefined {
  // Handed over as a global, since a context of its own takes longer to make than most checks do to run.
  Object.assign(globalThis, { timedWork: work });
  try {
    return new Script("timedWork()").runInThisContext({ timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
