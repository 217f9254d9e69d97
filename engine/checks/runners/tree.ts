// The folder that a command ran on. Results must read the same for the project and for a copy of its base.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { orNothing } from "../../../core/errors.ts";
import { memoize } from "../../../core/memoize.ts";
import { withoutColours } from "../../../core/text/colours.ts";
import { oneLine } from "../../../core/text/phrases.ts";

const STACK_FRAME = /^\s+at \S/;
const MESSAGE_LINES = 6;

export class Tree {
  readonly root: string;
  /** Slightly early, because file times come from a clock that may lag behind this one. */
  readonly startedAt = Date.now() - 20;
  private readonly spellings: string[];

  /** A copy uses the packages installed in `project`, so that folder's path turns up in its messages too. */
  constructor(root: string, project = root) {
    const real = (path: string) => orNothing(() => realpathSync.native(path)) ?? path;
    this.root = real(root);
    const roots = [this.root, root, real(project), project];
    const spellings = roots.flatMap((each) => [pathToFileURL(each).href, each, each.replaceAll("\\", "/")]);
    this.spellings = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  }

  /** The project's path for an absolute one. */
  readonly pathOf = memoize((absolute: string) => relative(this.root, absolute).split(sep).join("/") || ".");

  /** The project's path for what a tool in `cwd` called a file, if there is such a file in the tree. */
  fileAt(cwd: string, name: string): string | undefined {
    const absolute = resolve(cwd, name);
    const path = this.pathOf(absolute);
    const isInside = !path.startsWith("../") && !isAbsolute(path);
    return isInside && orNothing(() => statSync(absolute).isFile()) ? path : undefined;
  }

  /** A file's text, or the empty string if it cannot be read. */
  textOf(path: string): string {
    return orNothing(() => readFileSync(resolve(this.root, path), "utf8")) ?? "";
  }

  withoutRoot(text: string): string {
    const without = (rest: string, root: string) =>
      rest.includes(root) ? rest.replaceAll(`${root}/`, "").replaceAll(`${root}\\`, "").replaceAll(root, ".") : rest;
    return this.spellings.reduce(without, text);
  }

  /** The start of what a test or a tool said, on one line. */
  message(text: string): string {
    const lines = withoutColours(text.slice(0, 4000)).split("\n");
    const said = lines.filter((line) => line.trim() && !STACK_FRAME.test(line)).slice(0, MESSAGE_LINES);
    return oneLine(this.withoutRoot(said.join("\n")), 300);
  }

  /** Whether this run wrote the file. */
  isFresh(absolute: string): boolean {
    return (statSync(absolute, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= this.startedAt;
  }
}

/** The files at most `depth` folders below `folder`, sorted, without entering what `isLeftOut` names. */
export function filesIn(folder: string, isLeftOut: (name: string) => boolean, depth = 12): string[] {
  if (depth < 0 || !existsSync(folder)) return [];
  const entries = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries
    .flatMap(({ name }, at) => {
      if (!entries[at]?.isDirectory()) return join(folder, name);
      return isLeftOut(name) ? [] : filesIn(join(folder, name), isLeftOut, depth - 1);
    })
    .sort();
}
