// Recognises folders of decision records by their names.
import { posix } from "node:path";
import { attempt } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { KIB } from "../../core/limits.ts";

// These are sets, because compiling one pattern for all the names would cost every prompt several milliseconds.
const DECISIONS = new Set([
  ..."adr adrs madr madrs adrlog adrrecords architectureadr architecturedecision".split(" "),
  ..."entscheidungen architekturentscheidungen décisions decisiones decisoes decisões".split(" "),
  ..."意思決定 意思決定記録 決定記録 設計判断 决策 决策记录".split(" "),
  ...["", "arch", "architecture", "architectural", "design", "engineering", "tech", "technical"].flatMap((kind) =>
    ["s", "record", "records", "log", "logs"].map((ending) => `${kind}decision${ending}`),
  ),
]);
const DOCS = new Set("doc docs documentation architecture arch design wiki github ドキュメント".split(" "));

/** Normalises a folder's name: `09_Decision-Records` becomes `decisionrecords`. */
const bare = (name: string) => name.toLowerCase().replace(/[\d._ -]/g, "");

export const DOCUMENT = /\.(?:md|markdown|mdx|adoc|asciidoc|asc|rst|txt)$/i;
const PICTURE = /\.(?:png|svg|puml|mmd)$/i;

export const isDecisionPath = (path: string): boolean =>
  path
    .split("/")
    .slice(0, -1)
    .some((name) => DECISIONS.has(bare(name)));

export const leadsToRecords = (name: string): boolean => DOCS.has(bare(name)) || DECISIONS.has(bare(name));

/** The part of a record's path above its documentation: `packages/api`, or nothing at the root. */
export function packageOf(path: string): string {
  const names = path.split("/");
  return names.slice(0, Math.max(names.findIndex(leadsToRecords), 0)).join("/");
}

/** Turns a folder as someone typed it into a project path. The root becomes the empty string. */
export const tidyFolder = (...parts: string[]): string =>
  posix.join(...parts.map((part) => part.trim().replaceAll("\\", "/")), ".").replace(/^\.$|\/$/, "");

/** The files in which adr-tools and log4brains say where their records are. */
export const POINTERS: Record<string, RegExp> = {
  ".adr-dir": /^\s*(\S.*)/g,
  ".log4brains.yml": /^[\s-]*adrFolder:\s*["']?([^"'#\n]+)/gm,
};

export function foldersDeclaredIn(root: string, pointer: string): string[] {
  const text = attempt(() => readText(root, pointer, 64 * KIB));
  const pattern = POINTERS[posix.basename(pointer)];
  if (text.problem || !text.value || !pattern) return [];
  return [...text.value.matchAll(pattern)].map(([, folder = ""]) => tidyFolder(posix.dirname(pointer), folder));
}

const isBelow = (path: string, folder: string): boolean => folder === "" || path.startsWith(`${folder}/`);

/** Only documents and pictures count, because a folder such as `src/decisions/` may well hold code. */
export function isInDecisionFolder(root: string, path: string, configured: readonly string[] = []): boolean {
  if (!DOCUMENT.test(path) && !PICTURE.test(path)) return false;
  if (isDecisionPath(path)) return true;
  const declared = Object.keys(POINTERS).flatMap((pointer) => foldersDeclaredIn(root, pointer));
  return [...declared, ...configured.map((folder) => tidyFolder(folder))].some((folder) => isBelow(path, folder));
}
