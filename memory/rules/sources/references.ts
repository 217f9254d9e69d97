// The files that another tool's rules point to, from where those rules stand.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Link, linksIn, linkTarget, localLink } from "../../../core/text/links.ts";
import type { Line } from "../../../core/text/scan.ts";

export interface Inclusion {
  written: string;
  /** Absent for a file that the project lacks, such as one in a person's home. */
  file?: string;
}

/** `@docs/style.md`, or Kiro's `#[[file:docs/style.md]]`. */
const INCLUSION = /(?<=^|[\s(*_])@((?:\\ |[^\s`()*])*[^\s`()*_.,;:!?。、])|#\[\[file:([^\]]+)\]\]/g;

export const isInclusionAlone = ({ kind, text }: Line): boolean =>
  kind === "text" && /^(?:@\S+|#\[\[file:[^\]]+\]\])\s*$/.test(text);

const outsideCode = (text: string, change: (prose: string) => string) =>
  text
    .split(/(`[^`]*`)/)
    .map((part, index) => (index % 2 ? part : change(part)))
    .join("");

/** Claude Code looks beside the file, and Cursor and Kiro look from the root. */
function fileNamed(root: string, from: string, name: string): string | undefined {
  const plain = name.replaceAll("\\ ", " ").replace(/#.*/, "");
  return [linkTarget(from, plain), posix.join(".", plain)].find(
    (path) => !path.startsWith("..") && existsSync(join(root, path)),
  );
}

/** Within a sentence, `@name` pulls in a file only if there is one: it may as well be a person or a package. */
export function inclusionsIn(root: string, from: string, line: Line): Inclusion[] {
  if (line.kind !== "text") return [];
  return [...line.text.replace(/`[^`]*`/g, "").matchAll(INCLUSION)]
    .map(([written, name, kiro]) => ({ written, file: fileNamed(root, from, name ?? kiro ?? "") }))
    .filter(({ written, file }) => file !== undefined || written.startsWith("@~/") || isInclusionAlone(line));
}

/** Cursor writes `[name](mdc:path)`, with the path from the root. */
const withPlainLinks = (text: string) => text.replaceAll("](mdc:", "](/");

/** A tag, or a line of attributes on which one goes on. */
const HTML_TAG = /<[a-z][^<>]{0,2000}|^\s*[\w-]+=["'][^<>]{0,2000}/gi;
const HTML_ADDRESS = /(?<=^|\s)((href|src|srcset|poster)\s*=\s*)(?:(["'])(.*?)\3|([^\s"'<>]+))/gi;

function withHtmlLinks(text: string, change: (link: Link) => string): string {
  const changed = (address: string) => {
    // A placeholder of a template, as in `src={logo}`, is no file.
    const link = /[{$]/.test(address) ? undefined : localLink(address);
    return link?.file ? change(link) : address;
  };
  return text.replace(HTML_TAG, (tag) =>
    tag.replace(HTML_ADDRESS, (_, start: string, name: string, quote: string = "", quoted?: string, bare?: string) => {
      const value = quoted ?? bare ?? "";
      const isList = name.toLowerCase() === "srcset" && !value.includes("data:");
      return start + quote + (isList ? value.replace(/(?<=^|,\s?)[^\s,]+/g, changed) : changed(value)) + quote;
    }),
  );
}

export function filesPointedAt(root: string, from: string, line: Line): string[] {
  const links = linksIn(withPlainLinks(line.text));
  withHtmlLinks(line.text, (link) => {
    links.push(link);
    return link.written;
  });
  return [
    ...inclusionsIn(root, from, line).flatMap(({ file }) => file ?? []),
    ...links.flatMap(({ file }) => (file ? linkTarget(from, file) : [])),
  ];
}

/** A line of the file `from`, with its links and inclusions as links that lead to the same files from the file `to`. */
export function movedLine(root: string, { kind, text }: Line, from: string, to: string): string {
  if (kind !== "text") return text;
  const wayTo = (file: string) =>
    posix
      .relative(posix.join("/", root, posix.dirname(to)), posix.join("/", root, file))
      .replace(/[ ()<>%#?]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const plain = withPlainLinks(text);
  const moved = ({ written, file }: Link) =>
    wayTo(fileNamed(root, from, file) ?? linkTarget(from, file)) + (/[?#].*/.exec(written)?.[0] ?? "");
  const ways = new Map(linksIn(plain).flatMap((link) => (link.file ? [[link.written, moved(link)] as const] : [])));
  return outsideCode(plain, (prose) =>
    withHtmlLinks(prose, moved)
      .replace(DESTINATION, (written) => ways.get(written) ?? written)
      .replace(INCLUSION, (written, name?: string, kiro?: string) => {
        const file = fileNamed(root, from, name ?? kiro ?? "");
        return file ? `[${file}](${wayTo(file)})` : written;
      }),
  );
}

const DESTINATION = /(?<=\][(:]\s?<)[^<>]+|(?<=\][(:]\s?)(?:[^\s()<]|\([^\s()]*\))+/g;
