// The links in a line of Markdown that stay in the project.
import { posix } from "node:path";

export interface Link {
  written: string;
  /** Without its query and its percent signs. Empty for a link within the text. */
  file: string;
  fragment?: string;
}

/** In brackets, bare, or as a definition. A definition of a mere word, as in `[Note]: later`, is prose. */
const LINK =
  /\]\(\s*(?:<([^<>]{1,500})>|((?:[^\s()]|\([^\s()]{0,200}\)){1,500}))|^ {0,3}\[(?!\^)[^\]]+\]:\s*<?(?=[^\s<>]*[./#])([^\s<>]+)>?(?:\s+["'(].*)?$/g;
const ELSEWHERE = /^(?:[a-z][\w+.-]*:|\/\/)/i;

const decoded = (part: string) =>
  part
    .replace(/\?.*/, "")
    .replace(/(?:%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());

/** Nothing for an address that leads out of the project. */
export function linkTo(written: string): Link | undefined {
  if (ELSEWHERE.test(written)) return undefined;
  const [file = "", fragment] = written.split("#").map(decoded);
  return { written, file, fragment };
}

export function linksIn(line: string): Link[] {
  if (!line.includes("]")) return [];
  return [...line.replace(/`[^`]*`/g, "").matchAll(LINK)].flatMap(
    (match) => linkTo(match[1] ?? match[2] ?? match[3] ?? "") ?? [],
  );
}

export const filesLinkedIn = (line: string): string[] => linksIn(line).flatMap(({ file }) => file || []);

/** The project path that a link's file stands for in the text at `from`. */
export const linkTarget = (from: string, file: string): string =>
  file ? posix.join(file.startsWith("/") ? "." : posix.dirname(from), file) : from;
