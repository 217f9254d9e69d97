// A project's files as detection sees them: in the working tree, or as a commit has them. The root folder is "".
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch/posix";
import { parse as parseToml } from "smol-toml";
import { orNothing } from "../../../core/errors.ts";
import { textAt } from "../../../core/files/commit-copy.ts";
import { askGit, listedByGit, namesIn } from "../../../core/files/git.ts";
import { peekSource } from "../../../core/files/read.ts";
import { filesWithoutGit } from "../../../core/files/walk.ts";
import { LIMITS } from "../../../core/limits.ts";
import { withoutBom } from "../../../core/text/encoding.ts";
import { byCodeUnit } from "../../../core/text/phrases.ts";

export class Tree {
  readonly files: readonly string[];
  private readonly listed: ReadonlySet<string>;
  private readonly texts = new Map<string, string | undefined>();

  constructor(
    readonly root: string,
    private readonly commit?: string,
  ) {
    const listing = commit ? namesIn(askGit(root, ["ls-tree", "-r", "-z", "--name-only", commit])) : listedByGit(root);
    this.listed = new Set(listing ?? filesWithoutGit(root));
    this.files = [...this.listed].filter((path) => !/(?:^|\/)node_modules\//.test(path));
  }

  /** In the working tree this includes files that git ignores, because a lock file may be one. */
  has(folder: string, name: string): boolean {
    const path = inFolder(folder, name);
    return this.commit ? this.listed.has(path) : existsSync(join(this.root, path));
  }

  /** A file's text, without a BOM and with LF line ends. */
  read(folder: string, name: string): string | undefined {
    const path = inFolder(folder, name);
    if (!this.texts.has(path) && this.has(folder, name)) {
      const { root, commit } = this;
      const text = commit ? textAt(root, commit, path) : peekSource(root, path, LIMITS.definitionFile);
      this.texts.set(path, text && withoutBom(text).replaceAll("\r\n", "\n"));
    }
    return this.texts.get(path);
  }

  /** Parses a TOML file. One that is absent or malformed yields no data. */
  toml(folder: string, name: string): unknown {
    return orNothing(() => parseToml(this.read(folder, name) ?? ""));
  }

  /** Each match of an extended regular expression in the working tree's files of some kinds, with the file's folder. */
  search(pattern: string, globs: readonly string[]): { folder: string; match: string }[] {
    const plain = ["--no-color", "--no-line-number", "--no-column", "--no-full-name", "-z", "-o", "-I"];
    // The pattern goes in on stdin, since a large workspace's package names would overflow a command line.
    const found = askGit(this.root, ["grep", ...plain, "--untracked", "-E", "-f", "-", "--", ...globs], {
      input: pattern,
    });
    return (found?.split("\n") ?? []).map((line) => {
      const [path = "", match = ""] = line.split("\0");
      return { folder: parentOf(path), match };
    });
  }

  /** The folders that hold a file with a matching name, sorted so that a folder precedes those within it. */
  foldersWith(name: RegExp): string[] {
    const found = this.files.filter((path) => name.test(nameOf(path)) && this.has("", path));
    return [...new Set(found.map(parentOf))].sort(byCodeUnit);
  }
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** Resolves a relative path from a folder, whichever slashes and dots it is spelt with. */
export const inFolder = (folder: string, path: string): string =>
  posix.join(folder || ".", path.replaceAll("\\", "/"), ".").replace(/^\.$/, "");

export const isWithin = (path: string, folder: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);

/** The folder, then each one above it. */
export const upwardsFrom = (folder: string): string[] => (folder ? [folder, ...upwardsFrom(parentOf(folder))] : [""]);

/** The relative path from a folder to a program at or above it, in the form that a shell needs to run it. */
export const pathUp = (from: string, to: string, name: string): string =>
  `${"../".repeat(upwardsFrom(from).indexOf(to)) || "./"}${name}`;

/** Whether a workspace's list of members names a folder. Unlike in .gitignore, a name stands for that folder alone. */
export function memberMatcher(workspace: string, globs: readonly string[]): (folder: string) => boolean {
  const matcher = (some: string[]) => picomatch(some.map((glob) => inFolder("", glob)).filter(Boolean));
  const isIn = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const isOut = matcher(globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])));
  return (folder) => {
    const path = folder.slice(workspace ? workspace.length + 1 : 0);
    return folder !== workspace && isWithin(folder, workspace) && isIn(path) && !isOut(path);
  };
}

/** Looks up nested keys in parsed JSON, YAML or TOML, whatever shape the data really has. */
export const valueAt = (data: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => new Map(entriesOf(inner)).get(key), data);

export const entriesOf = (data: unknown): [string, unknown][] =>
  typeof data === "object" && data !== null ? Object.entries(data) : [];

/** The strings of a value that may be one string or a list. */
export const textsOf = (data: unknown): string[] => [data].flat().filter((each) => typeof each === "string");

/** A pattern for `search` that matches any of these texts. */
export const anyOf = (texts: readonly string[]): string =>
  `(${texts.map((text) => text.replace(/[^\w@/-]/g, ".")).join("|")})`;
