// Tells the agent at once when a write has broken a check. It refuses nothing: `report` and `verify` do that.
import { problemOf } from "../../core/errors.ts";
import { peekSource, peekText } from "../../core/files/read.ts";
import { isInWorkspace } from "../../core/layout.ts";
import { LIMITS, MIB } from "../../core/limits.ts";
import type { Check, CheckFinding } from "../../core/model/checks.ts";
import type { HookReply, Notice } from "../../core/model/hook.ts";
import { sourceText } from "../../core/text/encoding.ts";
import { listSome } from "../../core/text/phrases.ts";
import { checksIn } from "../../memory/rules/checks.ts";
import { filesUnder, judgeFiles } from "../../memory/rules/judge.ts";
import { isBreach, isJudgedOnWrite } from "../../memory/rules/kinds.ts";
import type { Write } from "./write.ts";

/** The time for all checks together. It is short because the agent waits for the hook. */
const MILLISECONDS = 500;
const PER_CHECK = 200;
const LARGEST_FILE = 2 * MIB;
const MOST_SHOWN = 8;

interface Sources {
  /** `hookChecks` are the checks that may apply to the written files, where the cache knows them. */
  layers: { path: string; text: string; hookChecks?: Check[] }[];
  askRecords: boolean;
}

export async function tellBroken(root: string, sources: Sources, paths: string[], tool: Write): Promise<HookReply> {
  const notices: Notice[] = [];
  const checks: Check[] = [];
  for (const { path, text, hookChecks } of [...sources.layers, ...(sources.askRecords ? await records(root) : [])]) {
    try {
      checks.push(...(hookChecks ?? (await checksIn(root, path, text)).filter(isJudgedOnWrite)));
    } catch (error) {
      const { message } = problemOf(error);
      notices.push({ key: `bad-check:${message}`, text: `aidlc: this file's checks cannot run. ${message}` });
    }
  }

  const deadline = Date.now() + MILLISECONDS;
  const findings: CheckFinding[] = [];
  for (const path of paths.filter((each) => !isInWorkspace(each))) {
    const covering = checks.filter((check) => filesUnder(check, [{ path }]).length > 0);
    if (covering.length > 0) findings.push(...(await newFindings(root, path, covering, writtenBy(tool), deadline)));
  }
  if (findings.length === 0) return { notices };
  const messages = findings.map(({ message }) => message);
  const told = (most: number) =>
    `aidlc: what you just wrote is forbidden here. Fix it now.\n${listSome(messages, most, "\n")}`;
  return { notices: [{ text: told(MOST_SHOWN), shorter: told(1) }, ...notices] };
}

async function records(root: string): Promise<Sources["layers"]> {
  const { recordsWithChecks } = await import("../../memory/decisions/catalogue.ts");
  return (await recordsWithChecks(root, { thorough: false })).map((path) => ({
    path,
    text: peekText(root, path, LIMITS.knowledgeFile) ?? "",
  }));
}

const trimmedLines = (text = "") => new Set(text.split("\n").map((line) => line.trim()));

/** Whether the call wrote a line of the file, which an edit may have done only in part. */
function writtenBy(tool: Write): (line: string) => boolean {
  if (tool.kind === "shell") return (line) => tool.command.includes(line);
  const [written, replaced] = [trimmedLines(tool.newText), trimmedLines(tool.oldText)];
  const pieces = [...written].filter((piece) => piece && !replaced.has(piece));
  return (line) => !replaced.has(line) && (written.has(line) || pieces.some((piece) => line.includes(piece)));
}

async function newFindings(
  root: string,
  path: string,
  checks: Check[],
  isWritten: (line: string) => boolean,
  deadline: number,
): Promise<CheckFinding[]> {
  const text = peekSource(root, path, LARGEST_FILE) ?? "";
  const lines = text.split(/\r?\n/);
  const added = lines.map((line, index) => ({ text: line, number: index + 1 }));
  const found: CheckFinding[][] = [];
  for (const check of checks) {
    const left = Math.min(deadline - Date.now(), PER_CHECK);
    if (left > 0) found.push((await judgeFiles(check, [{ path, added, text: () => text }], left)) ?? []);
  }
  // A finding with no line is about the whole file, which the call did write.
  const isOn = ({ line }: CheckFinding, test: (text: string) => boolean) =>
    !line || test(lines[line - 1]?.trim() ?? "");
  const findings = found
    .flat()
    .filter((each) => isBreach(each.code) && isOn(each, (line) => line !== "" && isWritten(line)));
  if (findings.length === 0) return [];

  const { blobOf, isIgnored } = await import("../../core/files/git.ts");
  const committed = blobOf(root, `HEAD:./${path}`, MILLISECONDS);
  if (committed === undefined && isIgnored(root, path)) return [];
  const old = trimmedLines(committed && sourceText(committed));
  return findings.filter((finding) => isOn(finding, (line) => !old.has(line)));
}
