// The files and aidlc calls that a shell line names. A script can hide anything, so this stops shortcuts, not attacks.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, sep } from "node:path";
import { absolutePath } from "../core/files/paths.ts";
import { invocationsIn, operandsOf } from "../core/shell/read.ts";
import { type KEYWORDS } from "../core/shell/keywords.ts";
import { orNothing } from "../core/errors.ts";

export interface Effects {
  aidlcCalls: { args: string[]; diverted: boolean }[];
  /** Absolute paths. */
  written: string[];
  removed: string[];
  printed: string[];
  /** Each `git clean`, as the arguments of a dry run. Only git can tell what it removes. */
  cleanings: { cwd: string; args: string[] }[];
}

export function effectsOf(line: string, startDir: string): Effects {
  const effects: Effects = { aidlcCalls: [], written: [], removed: [], printed: [], cleanings: [] };
  let cwd: string | undefined = startDir;

  for (const { program, words, targets, diverted, ...command } of invocationsIn(line)) {
    const args = command.args.filter((arg) => arg !== "--");
    effects.written.push(...located(targets, cwd));
    if (program === "aidlc") effects.aidlcCalls.push({ args, diverted });
    // The files that xargs hands over are not in the line.
    if (words.includes("xargs")) continue;
    const run = program === "git" ? gitCommandOf(args, cwd) : { program, args, cwd };
    const isFolder = (path: string) =>
      path.endsWith("/") || path.endsWith(sep) || located([path], run.cwd).some(isExistingFolder);
    const files = Object.hasOwn(FILES, run.program) ? FILES[run.program as FileProgram](run.args, isFolder) : {};
    for (const effect of ["written", "removed", "printed"] as const)
      effects[effect].push(...located(files[effect] ?? [], run.cwd));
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

const isExistingFolder = (path: string) => orNothing(() => statSync(path).isDirectory());

/** Skips git's own options to find its sub-command. A run that leaves the working tree alone gets no program. */
function gitCommandOf(words: string[], startDir: string | undefined) {
  let [cwd, at] = [startDir, 0];
  for (; words[at]?.startsWith("-"); at++) {
    if (words[at] === "-C") cwd = located([words[++at] ?? ""], cwd)[0];
    else if (words[at] === "-c") at++;
  }
  const args = words.slice(at + 1);
  const isHarmless = args.some((arg) => /^(?:--dry-run|--cached|--help|-[dfkqrvxX]*n[a-zX]*)$/.test(arg));
  const program = words[at] === "rm" || words[at] === "mv" ? words[at] : `git ${words[at]}`;
  return { program: (!isHarmless && program) || "", args, cwd };
}

/**
 * Keeps only the options that choose files, so that nothing in the line can make it a real run.
 * `-f` is one of them, since a second `-f` also chooses nested repositories.
 */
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
  return ["clean", "--dry-run", ...choices, "--", ...operandsOf(args, takesPattern)];
}

type IsFolder = (path: string) => boolean;

/** The files that `mv` takes away, and the files that it makes of them. `cp` and `ln` make the same ones. */
function transferOf(args: string[], isFolder: IsFolder): FileEffects {
  const namesFolder = /^(?:-[a-zA-Z]*t|--target-directory)$/;
  const words = args.flatMap((arg) => /^(--target-directory)=(.*)/s.exec(arg)?.slice(1) ?? arg);
  const folder = words.find((_, index) => namesFolder.test(words[index - 1] ?? ""));
  const sources = operandsOf(words, namesFolder);
  const target = folder ?? sources.pop() ?? "";
  const isInto = folder !== undefined || (!args.includes("-T") && isFolder(target));
  return { removed: sources, written: isInto ? sources.map((source) => `${target}/${nameIn(source)}`) : [target] };
}

/** A source whose name is not known still becomes some file in the folder. */
const nameIn = (source: string) => (source.includes("$") ? "*" : basename(source));

type FileProgram = (typeof KEYWORDS)["writes" | "removes" | "prints"][number];
type FileEffects = Partial<Pick<Effects, "written" | "removed" | "printed">>;

const writes = (args: string[]) => ({ written: operandsOf(args, /^-[drst]$/) });
const removes = (args: string[]) => ({ removed: operandsOf(args) });
const prints = (args: string[]) => ({ printed: operandsOf(args) });
const copies = (args: string[], isFolder: IsFolder) => ({ written: transferOf(args, isFolder).written });

/** What each program does to the files that it is given. A new row needs its name in `KEYWORDS`, or hooks would skip it. */
const FILES: Record<FileProgram, (args: string[], isFolder: IsFolder) => FileEffects> = {
  tee: writes,
  touch: writes,
  truncate: writes,
  cp: copies,
  ln: copies,
  mv: transferOf,
  dd: (args) => ({ written: args.flatMap((arg) => /^of=(.+)/.exec(arg)?.[1] ?? []) }),
  sed: (args) => editsInPlace(args) ?? prints(args),
  perl: (args) => editsInPlace(args) ?? {},
  rm: removes,
  unlink: removes,
  cat: prints,
  bat: prints,
  less: prints,
  more: prints,
  head: prints,
  tail: prints,
  nl: prints,
};

function editsInPlace(args: string[]): FileEffects | undefined {
  if (!args.some((arg) => /^(?:-[0Eanprsuzl]*i|--in-place)/.test(arg))) return undefined;
  const takesScript = /^-[0Eanprsuzli]*[ef]$/;
  const files = operandsOf(args, takesScript).filter(Boolean);
  return { written: args.some((arg) => takesScript.test(arg)) ? files : files.slice(1) };
}
