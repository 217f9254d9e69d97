import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { digestOfText } from "../../../../core/digest.ts";
import { attempt, problemOf, usageError, WorkflowError } from "../../../../core/errors.ts";
import { locate } from "../../../../core/files/paths.ts";
import { readBytes } from "../../../../core/files/read.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { remove, writeFile, writeIfChanged } from "../../../../core/files/write.ts";
import { spaceDir } from "../../../../core/layout.ts";
import { byCodeUnit, foldName, listSome, plural, printable } from "../../../../core/text/phrases.ts";
import { hasContent } from "../../../../core/text/scan.ts";
import { parseChecks } from "../../../../memory/rules/checks.ts";
import {
  digestOfCopy,
  filesInCopy,
  ORG_RULES,
  type OrgLock,
  orgLockFile,
  readOrgLock,
} from "../../../../memory/rules/org-copy.ts";
import { defaultText, isUntouched } from "../../../../memory/rules/own.ts";
import { spaceNamed } from "../../../records/spaces.ts";
import { addressToKeep, fetchOrg, type OrgSource } from "../../../rules/org-source.ts";
import type { Invocation, Report } from "../../command.ts";

interface Change {
  file: string;
  before?: string;
  after?: string;
  /** What is there now was written here, and would be lost. */
  isLocal: boolean;
}

const MOST_DIFF_LINES = 300;

export async function sync({ cwd, words: [address], text, has }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, text("space"));
  const read = attempt(() => readOrgLock(root, space));
  if (read.problem && !(address && has("force"))) throw new WorkflowError(read.problem);
  const old = read.problem ? undefined : read.value;
  const repository = address ? addressToKeep(root, cwd, address) : old?.repository;
  if (!repository) {
    const fix =
      "Name the repository that holds org.md and knowledge/: aidlc rules sync <repository> [--ref R] [--path DIR]";
    throw usageError("No organisation repository is pinned yet.", fix);
  }
  const kept = old?.repository === repository ? old : { ref: "HEAD", path: "." };
  const source: OrgSource = {
    repository,
    ref: text("ref") ?? kept.ref,
    path: text("path")?.replaceAll("\\", "/") ?? kept.path,
  };

  const { commit, texts, skipped } = fetchOrg(root, source, address);
  await refuseBadChecks(repository, texts.get(ORG_RULES));
  const changes = changesFor(root, space, old?.files ?? {}, texts);
  for (const file of [orgLockFile(space), ...changes.map((change) => change.file)]) refuseLink(root, space, file);
  if (!has("force")) refuseLocalEdits(changes);

  // Removals first: where letter case does not count, a renamed file is its own successor.
  for (const { file, after } of changes) if (after === undefined) remove(root, file);
  for (const { file, after } of changes) if (after !== undefined) writeFile(root, file, after);
  const digests = [...texts]
    .map(([path, each]) => [path, digestOfText(each)] as const)
    .sort(([a], [b]) => byCodeUnit(a, b));
  const lock: OrgLock = { version: 1, ...source, commit, files: Object.fromEntries(digests) };
  const isRepinned = JSON.stringify(lock) !== JSON.stringify(old);
  if (isRepinned) writeIfChanged(root, orgLockFile(space), `${JSON.stringify(lock, null, 2)}\n`);

  const diffs = changes.map((change) => ({ file: change.file, diff: diffOf(change) }));
  const pin = `${repository} at ${commit.slice(0, 12)} (${source.ref})`;
  const outcome =
    isRepinned || changes.length > 0
      ? `Pinned ${pin}: ${plural(changes.length, "file")} changed. Commit ${orgLockFile(space)} with the copy.`
      : `Up to date with ${pin}.`;
  return {
    json: { ...source, commit, previous: old?.commit ?? null, changes: diffs, skipped },
    text: printable([...excerptOf(diffs), ...skipped.map((why) => `Skipped: ${why}.`), outcome].join("\n")),
  };
}

/** One malformed check there would stop every stage here. */
async function refuseBadChecks(repository: string, rules = ""): Promise<void> {
  await parseChecks("org.md", rules).catch((error: unknown) => {
    const { code, message } = problemOf(error);
    const fix = "Mend it there, or pin an earlier commit with --ref. The committed copy is unchanged.";
    throw new WorkflowError({ code, message: `In ${repository}, ${message}`, fix });
  });
}

function changesFor(root: string, space: string, pinned: OrgLock["files"], texts: Map<string, string>): Change[] {
  const present = filesInCopy(root, space);
  const wanted = new Map(texts);
  // No stage runs without an org.md, so one that the source has dropped becomes the default again.
  if (!texts.has(ORG_RULES) && pinned[ORG_RULES]) wanted.set(ORG_RULES, defaultText("org"));
  if (!wanted.has(ORG_RULES)) present.delete(ORG_RULES);

  const rulesFirst = (a: string, b: string) => Number(b === ORG_RULES) - Number(a === ORG_RULES) || byCodeUnit(a, b);
  return [...new Set([...wanted.keys(), ...present.keys()])].sort(rulesFirst).flatMap((path) => {
    const file = present.get(path) ?? `${spaceDir(space)}/${path}`;
    const [bytes, after] = [present.has(path) ? readBytes(root, file) : undefined, wanted.get(path)];
    const [before, digest] = [bytes?.toString(), bytes && digestOfCopy(bytes)];
    if (after !== undefined && digest === digestOfText(after)) return [];
    const isBlank = (text: string) => path === ORG_RULES && (isUntouched({ scope: "org", text }) || !hasContent(text));
    return { file, before, after, isLocal: before !== undefined && digest !== pinned[path] && !isBlank(before) };
  });
}

/** A link in the copy would carry a write to some other file of the project. */
function refuseLink(root: string, space: string, file: string): void {
  const direct = join(locate(root, spaceDir(space)), file.slice(spaceDir(space).length));
  if (foldName(locate(root, file)) === foldName(direct)) return;
  const message = `${file} is reached through a link, and sync writes only the space's own files.`;
  throw new WorkflowError({ code: "FILE_UNWRITABLE", file, message, fix: "Remove the link, then sync again." });
}

function refuseLocalEdits(changes: Change[]): void {
  const files = changes.filter(({ isLocal }) => isLocal).map(({ file }) => file);
  if (files.length === 0) return;
  throw new WorkflowError({
    code: "LOCAL_EDITS",
    file: files[0],
    message: `Syncing would overwrite what was written here: ${listSome(files, 10)}.`,
    fix: "Move what should stay into team.md or the team's own knowledge, then run the same command with --force.",
  });
}

function diffOf({ file, before, after }: Change): string {
  const nameOf = (text?: string) => (text === undefined ? "/dev/null" : file);
  const plain = (text = "") => text.replace(/\r\n?/g, "\n");
  const patch = createTwoFilesPatch(nameOf(before), nameOf(after), plain(before), plain(after), undefined, undefined, {
    context: 3,
    timeout: 1000,
  });
  return patch?.slice(patch.indexOf("--- ")).trimEnd() ?? `+++ ${file}\n(rewritten)`;
}

/** The rules come first and whole, since they bind. Knowledge may be a library. */
function excerptOf(diffs: { file: string; diff: string }[]): string[] {
  const lines = diffs.flatMap(({ diff }) => diff.split("\n"));
  const [first] = diffs;
  const most =
    MOST_DIFF_LINES + (first && foldName(first.file).endsWith(ORG_RULES) ? first.diff.split("\n").length : 0);
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), `… ${plural(lines.length - most, "more line")}; git shows them all.`];
}
