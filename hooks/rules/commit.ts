// Judges the agent's `git commit`: its message, and the session's changes as finished work.
import { readFileSync, statSync } from "node:fs";
import { orNothing } from "../../core/errors.ts";
import { askGit, blobOf, gitIdentity, namesIn } from "../../core/files/git.ts";
import { absolutePath, projectPath } from "../../core/files/paths.ts";
import { commonDirOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { LIMITS } from "../../core/limits.ts";
import { plainArguments, plainInput, plainOutput } from "../../core/shell/plain-text.ts";
import { sourceText, splitLines } from "../../core/text/encoding.ts";
import { addedFile, type ChangedFile, judgeMessages } from "../../memory/rules/judge.ts";
import type { HookContext } from "../context.ts";
import type { Step } from "../shell-effects.ts";
import { changedFileOf, textOnDisk, type Write } from "./before-write.ts";
import { joinVerdicts, type Verdict, verdictOf } from "./breaches.ts";
import { judgeChangedFiles, judgeSession, readSessionWork } from "./finished-work.ts";
import { type SessionChanges, takeStock } from "./own-changes.ts";
import type { Rules } from "./rule-index.ts";

interface Commit {
  step: Step;
  /** False in another worktree or repository. */
  isHere: boolean;
  /** The steps before it in the line, and what they write. */
  earlier: Step[];
  writes: Write[];
}

export async function judgeCommit(context: HookContext, rules: Rules, commit: Commit): Promise<Verdict> {
  const { root } = context;
  const { step, isHere, earlier, writes } = commit;
  const options = optionsOf(step);
  const has = (...names: string[]) => options.some(([name]) => names.includes(name));
  const [own, theirs] = [root, step.cwd ?? root].map((folder) => repositoryOf(folder));
  const isOurs = own && theirs && projectPath(commonDirOf(own), commonDirOf(theirs)) === "";
  if (has("--dry-run", "--help", "-h") || !(isOurs || isHere)) return joinVerdicts([]);

  const verdicts: Verdict[] = [];
  const ofMessages = rules.checks.filter(({ by }) => by === "messages");
  const text = ofMessages.length > 0 ? messageOf(root, commit, options) : undefined;
  for (const { check } of text === undefined ? [] : ofMessages)
    verdicts.push(verdictOf(check, await judgeMessages(check, [{ text: text ?? "" }])));
  if (!isHere) return joinVerdicts(verdicts);

  await takeStock(context, "goes on");
  const work = await readSessionWork(context);
  const unwritten = await Promise.all(writes.map(changedFileOf));
  verdicts.push(await judgeSession(context, rules, work, unwritten));
  if (!takesFromTree(step, earlier)) {
    const checks = rules.checks.filter(({ onWrite }) => onWrite === "added lines");
    const staged = await judgeChangedFiles(checks, outdatedInIndex(root, work), work);
    const fix = "Only the staged copy still has this, so `git add` the file again.";
    const breaches = staged.breaches.map((breach) => ({ ...breach, fix }));
    verdicts.push({ breaches, unjudged: [] });
  }
  return joinVerdicts(verdicts);
}

/** Whether a commit takes files as they are in the working tree, by its own options or by a `git add` among `earlier`. */
export const takesFromTree = (commit: Step, earlier: Step[]): boolean =>
  optionsOf(commit).some(([name]) => ["-a", "--all", ""].includes(name)) ||
  earlier.some(({ git }) => git?.[0] === "add");

/** The staged copies that hold lines of the session's which it has since taken out of the files. */
function outdatedInIndex(root: string, { hasAdded }: SessionChanges): ChangedFile[] {
  const names = (...flags: string[]) => namesIn(askGit(root, ["diff", "--name-only", "--relative", "-z", ...flags]));
  const staged = names("--cached");
  return (staged.length > 0 ? names() : [])
    .filter((path) => staged.includes(path))
    .flatMap((path) => {
      const text = sourceText(blobOf(root, `:./${path}`) ?? Buffer.alloc(0)) ?? "";
      const [file, current] = [addedFile(path, text), new Set(splitLines(textOnDisk(root, path)))];
      return { ...file, added: file.added.filter((line) => !current.has(line.text) && hasAdded(path, line.text)) };
    });
}

/** An option's name and its value, which is undefined where the line does not spell it out. A path has the name "". */
type Option = [name: string, value?: string];

const LONG_WITH_VALUE = /^--(?:message|file|trailer|author|date|cleanup|template|fixup|squash|re(?:use|edit)-message)$/;
/** A bundle of letters, of which the last may take the rest of the word, or else the next word, as its value. */
const BUNDLE = /^-([^mFCct-]*)(?:([mFCct])(.*))?$/s;

function optionsOf(step: Step): Option[] {
  const words = step.git?.slice(1) ?? [];
  const plain = plainArguments(step, words.length);
  const options: Option[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const after = (length: number) => (word.length > length ? plain[at]?.slice(length) : plain[++at]);
    const [bundle, letters = "", last] = BUNDLE.exec(word) ?? [];
    if (word.startsWith("--")) {
      const [name = ""] = word.split("=", 1);
      options.push([name, LONG_WITH_VALUE.test(name) ? after(name.length + 1) : undefined]);
    } else if (bundle) {
      options.push(...[...letters].map((letter): Option => [`-${letter}`]));
      if (last) options.push([`-${last}`, after(letters.length + 2)]);
    } else options.push(["", word]);
  }
  return options;
}

/** Nothing if the line does not tell the whole message. It is then judged at the end of the turn, as git recorded it. */
function messageOf(root: string, commit: Commit, options: Option[]): string | undefined {
  const valuesOf = (...names: string[]) => options.filter(([name]) => names.includes(name)).map(([, value]) => value);
  if (valuesOf("--fixup", "--squash").length > 0) return undefined;
  const paragraphs = [
    ...valuesOf("-m", "--message"),
    ...valuesOf("-F", "--file").map((file) => file && textOfFile(commit, file)),
  ];
  const trailers = [
    ...valuesOf("--trailer").map((trailer) => trailer?.replace(/^([\w-]+)\s*[=:]\s*/, "$1: ")),
    ...valuesOf("-s", "--signoff").map(() => `Signed-off-by: ${gitIdentity(root)}`),
  ];
  if (paragraphs.length === 0 || [...paragraphs, ...trailers].includes(undefined)) return undefined;
  return [...paragraphs.map((text) => text?.trim()), trailers.join("\n")].join("\n\n").trim();
}

function textOfFile({ step, earlier }: Commit, name: string): string | undefined {
  if (name === "-") return plainInput(step);
  const file = absolutePath(name, step.cwd);
  const writers = earlier.filter(({ written }) => written.includes(file)).map(plainOutput);
  if (writers.length > 0) return writers.length === 1 && !writers[0]?.appends ? writers[0]?.text : undefined;
  const stats = orNothing(() => statSync(file));
  return stats?.isFile() && stats.size <= LIMITS.request ? orNothing(() => sourceText(readFileSync(file))) : undefined;
}
