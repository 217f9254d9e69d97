// What a shell line plainly does. A script can hide anything; this catches an agent's shortcuts, not an attacker.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, sep } from "node:path";
import { absolutePath } from "../../core/files/paths.ts";
import { parseShell, type SimpleCommand } from "./parse.ts";

export interface Effects {
  aidlcCalls: { args: string[]; diverted: boolean }[];
  /** Absolute paths. */
  written: string[];
  removed: string[];
  /** Each `git clean`, as the arguments of a dry run. Only git can tell what it removes. */
  cleanings: { cwd: string; args: string[] }[];
}

const wordSet = (words: string) => new Set(words.split(" "));

/** These run the command that their arguments go on to name. */
const WRAPPERS = wordSet(
  "env command exec time timeout nice nohup sudo stdbuf xargs npx npm pnpm pnpx yarn bun bunx node unbuffer script",
);
/** These take a command line as one argument. */
const INTERPRETERS = wordSet("sh bash zsh dash eval script expect tmux");

/** In lower case, since macOS and Windows find a program by any. */
const programOf = (word: string) =>
  word
    .toLowerCase()
    .replace(/^.*[\\/]/s, "")
    .replace(/\.(?:cmd|exe|ps1|[cm]?js)$|(?<=.)@.*/s, "");

export function effectsOf(line: string, startDir: string): Effects {
  const effects: Effects = { aidlcCalls: [], written: [], removed: [], cleanings: [] };
  let cwd: string | undefined = startDir;

  for (const command of parseShell(line).flatMap(withNested)) {
    const [program, ...args] = invocationOf(command.words);
    if (program === "aidlc") effects.aidlcCalls.push({ args, diverted: command.diverted });
    const run = program === "git" ? gitCommandOf(args, cwd) : { program, args, cwd };
    const isFolder = (path: string) =>
      path.endsWith("/") || path.endsWith(sep) || located([path], run.cwd).some(isExistingFolder);
    const { written = [], removed = [] } = filesTouchedBy(run.program, run.args, isFolder);
    effects.written.push(...located(command.targets, cwd), ...located(written, run.cwd));
    effects.removed.push(...located(removed, run.cwd));
    if (run.program === "git clean" && run.cwd && !run.args.some((arg) => arg.includes("$")))
      effects.cleanings.push({ cwd: run.cwd, args: dryRunOfClean(run.args) });
    if (program === "cd") cwd = args[0] === "-" ? undefined : located([args[0] ?? "~"], cwd)[0];
  }
  return effects;
}

const located = (paths: string[], cwd: string | undefined) =>
  paths.flatMap((path) => {
    const expanded = path.replace(/^~(?=[\\/]|$)/, homedir);
    return !path || path.includes("$") || !(cwd || isAbsolute(expanded)) ? [] : absolutePath(expanded, cwd);
  });

function isExistingFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Past git's own options, as in `git rm`. A run that leaves the working tree alone has no program. */
function gitCommandOf(words: string[], startDir: string | undefined) {
  let [cwd, at] = [startDir, 0];
  for (; words[at]?.startsWith("-"); at++) {
    if (words[at] === "-C") cwd = located([words[++at] ?? ""], cwd)[0];
    else if (words[at] === "-c") at++;
  }
  const args = words.slice(at + 1);
  const isHarmless = args.some((arg) => /^(?:--dry-run|--cached|--help|-[dfkqrvxX]*n[a-zX]*)$/.test(arg));
  return { program: isHarmless ? "" : `git ${words[at]}`, args, cwd };
}

/** Built anew from the options that choose files, so that nothing in the line can make it a real run. A second `-f` chooses inner repositories. */
function dryRunOfClean(args: string[]): string[] {
  const takesPattern = /^(?:-[dfiqxX]*e|--exclude)$/;
  const choices = args.flatMap((arg, index) => {
    if (takesPattern.test(args[index - 1] ?? "")) return `--exclude=${arg}`;
    if (arg.startsWith("--exclude=") || arg === "--force") return arg;
    const [, letters = "", pattern] = /^-([dfiqxX]*)(?:e(.*))?$/.exec(arg) ?? [];
    return [
      ...(letters.match(/[dfxX]/g) ?? []).map((letter) => `-${letter}`),
      ...(pattern ? [`--exclude=${pattern}`] : []),
    ];
  });
  return ["clean", "--dry-run", ...choices, "--", ...withoutValuesOf(takesPattern, args)];
}

/** The program that really runs and its arguments, past variable assignments and wrappers. */
function invocationOf(words: string[]): [string, ...string[]] {
  const first = words.findIndex((word) => !/^\w+=/.test(word));
  const isWrapped = (word: string, index: number) =>
    index > first &&
    (programOf(word) === "aidlc" || INTERPRETERS.has(programOf(word))) &&
    !/^(?:-p|--package)$/.test(words[index - 1] ?? "");
  const start = Math.max(first, WRAPPERS.has(programOf(words[first] ?? "")) ? words.findIndex(isWrapped) : -1);
  return [programOf(words[start] ?? ""), ...words.slice(start + 1).filter((word) => word !== "--")];
}

function withNested(command: SimpleCommand): SimpleCommand[] {
  const [program, ...args] = invocationOf(command.words);
  const nested = INTERPRETERS.has(program) ? args.filter((arg) => /\s/.test(arg)).flatMap(parseShell) : [];
  return [command, ...nested.map((each) => ({ ...each, diverted: each.diverted || command.diverted }))];
}

type IsFolder = (path: string) => boolean;

/** What `cp`, `ln` or `mv` takes, and the files that those become. */
function transferOf(args: string[], isFolder: IsFolder): { sources: string[]; written: string[] } {
  const namesFolder = /^(?:-[a-zA-Z]*t|--target-directory)$/;
  const words = args.flatMap((arg) => /^(--target-directory)=(.*)/s.exec(arg)?.slice(1) ?? arg);
  const folder = words.find((_, index) => namesFolder.test(words[index - 1] ?? ""));
  const sources = withoutValuesOf(namesFolder, words);
  const target = folder ?? sources.pop() ?? "";
  const isInto = folder !== undefined || (!args.includes("-T") && isFolder(target));
  return { sources, written: isInto ? sources.map((source) => `${target}/${nameIn(source)}`) : [target] };
}

/** A name that the shell would substitute still lands in the folder. */
const nameIn = (source: string) => (source.includes("$") ? "*" : basename(source));

function filesTouchedBy(
  program: string,
  args: string[],
  isFolder: IsFolder,
): { written?: string[]; removed?: string[] } {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  switch (program) {
    case "tee":
    case "touch":
    case "truncate":
      return { written: withoutValuesOf(/^-[drst]$/, args) };
    case "cp":
    case "ln":
      return { written: transferOf(args, isFolder).written };
    case "git rm":
    case "rm":
    case "unlink":
      return { removed: operands };
    case "git mv":
    case "mv": {
      const { sources, written } = transferOf(args, isFolder);
      return { written, removed: sources };
    }
    case "dd":
      return { written: args.flatMap((arg) => /^of=(.+)/.exec(arg)?.[1] ?? []) };
    case "sed":
    case "perl": {
      if (!args.some((arg) => /^(?:-[0Eanprsuzl]*i|--in-place)/.test(arg))) return {};
      const takesScript = /^-[0Eanprsuzli]*[ef]$/;
      const files = withoutValuesOf(takesScript, args).filter(Boolean);
      return { written: args.some((arg) => takesScript.test(arg)) ? files : files.slice(1) };
    }
    default:
      return {};
  }
}

const withoutValuesOf = (flag: RegExp, args: string[]) =>
  args.filter((arg, index) => !arg.startsWith("-") && !flag.test(args[index - 1] ?? ""));
