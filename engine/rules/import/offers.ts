// Cuts another tool's rule file into sections that mean the same once they stand in a layer.
import { posix } from "node:path";
import { maskCredentials } from "../../../core/files/mask.ts";
import { splitLines } from "../../../core/text/encoding.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { hasContent, type Line, scanLines } from "../../../core/text/scan.ts";
import { globsNamedBy, textOf } from "../../../memory/rules/sections.ts";
import { type Header, headerOf } from "../../../memory/rules/sources/header.ts";
import { ownLinesIn, within } from "../../../memory/rules/sources/places.ts";
import { isInclusionAlone, movedLine } from "../../../memory/rules/sources/references.ts";
import type { Source } from "./sources.ts";

/** A section with its subsections, or a title with what stands between it and its first section. */
export interface Part {
  /** Empty for what stands above the first heading. */
  heading: string;
  level: number;
  headingLines: Line[];
  bodyLines: Line[];
  /** The title that it stands under. */
  parent?: Part;
}

export interface Outline {
  source: Source;
  header: Header;
  parts: Part[];
}

export interface Offer {
  outline: Outline;
  part: Part;
  heading: string;
  /** Its heading in the layer, with the title that it stood under: "Git" alone would invert "Never do these: Git". */
  title: string;
  /** As it reads in the layer, without the heading. */
  body: string;
  /** Whether a credential was masked in its title or body. */
  hasSecret: boolean;
  globs: string[];
  onRequest: boolean;
}

export function outlineOf(source: Source): Outline {
  const [header, written] = [headerOf(source.text), splitLines(source.text)];
  const apart = new Set([...header.lines, ...ownLinesIn(written)]);
  const lines = scanLines(written.map((line, index) => (apart.has(index + 1) ? "" : line)).join("\n"));
  const parts: Part[] = [];
  for (const line of lines.filter(({ number }) => !apart.has(number))) {
    const open = parts.at(-1);
    if (line.kind === "heading" && (!open || !holds(open, line.level))) {
      const parent = line.level > 1 ? parts.findLast(({ level }) => level === 1) : undefined;
      parts.push({ heading: line.title, level: line.level, headingLines: [line], bodyLines: [], parent });
    } else if (!open) parts.push({ heading: "", level: 0, headingLines: [], bodyLines: [line] });
    else if (line.kind === "markup" && open.level > 0 && open.bodyLines.length === 0 && isUnderlined(open))
      open.headingLines.push(line);
    else open.bodyLines.push(line);
  }
  return { source, header, parts };
}

const isUnderlined = ({ headingLines: [first] }: Part) => !/^\s*#/.test(first?.text ?? "");

/** Whether a heading of level `inner` stays in the part. Text that ends in a colon keeps the sections that it leads to. */
function holds({ level, bodyLines }: Part, inner: number): boolean {
  const leadsIn = /[:：][*_]*\s*$/.test(bodyLines.findLast(({ kind }) => kind === "text")?.text ?? "");
  return inner > level && (level === 0 ? inner > 2 && hasContent(textOf(bodyLines)) : inner > 2 || leadsIn);
}

/** The label of a line such as `[style]: docs/style.md`, which serves links anywhere in its file. */
export const labelDefinedBy = ({ kind, text }: Line): string | undefined =>
  kind === "text" ? /^ {0,3}(\[[^\]]+\]):\s*\S+(?:\s+["'(].*)?$/.exec(foldName(text))?.[1] : undefined;

/** `layer` is the file that they would move to, from which their links have to lead. */
export function offersIn(root: string, outline: Outline, layer: string): Offer[] {
  const { source, header, parts } = outline;
  const definitions = parts.flatMap(({ bodyLines }) => bodyLines.filter(labelDefinedBy));
  const fileName = posix.basename(source.path).replace(/(?:\.instructions)?\.mdc?$/i, "");
  return parts.flatMap((part) => {
    const { bodyLines, parent } = part;
    if (!hasContent(textOf(bodyLines.filter((line) => !isInclusionAlone(line))))) return [];
    const said = foldName(textOf(bodyLines));
    const borrowed = definitions.filter(
      (line) => !bodyLines.includes(line) && said.includes(labelDefinedBy(line) ?? ""),
    );
    const moved = (lines: Line[]) => lines.map((line) => movedLine(root, line, source.path, layer));
    const blocks = [
      header.onRequest && header.description ? `Applies when: ${header.description}` : "",
      asSubsections(part, moved(bodyLines))
        .replace(/^\s*\n/, "")
        .trimEnd() + closingFence(bodyLines),
      moved(borrowed).join("\n"),
    ];
    const heading = part.heading || fileName;
    const above = parent && foldName(parent.heading) !== foldName(posix.basename(source.path)) ? parent.heading : "";
    const inherited = parent?.bodyLines.flatMap(globsNamedBy) ?? [];
    // Rules quote code and patterns, so only what is certainly a secret is masked.
    const written = [
      above ? `${above.replace(/[:：]$/, "")}: ${heading}` : heading,
      blocks.filter(Boolean).join("\n\n"),
    ];
    const [title = "", body = ""] = written.map((text) => maskCredentials(text));
    return {
      outline,
      part,
      heading,
      title,
      body,
      hasSecret: title + body !== written.join(""),
      globs: within(source.folder, [...header.globs, ...inherited]),
      onRequest: header.onRequest,
    };
  });
}

/** In a layer every section has the second level, so the headings below a title each move down by one. */
function asSubsections({ bodyLines }: Part, texts: string[]): string {
  if (!bodyLines.some((line) => line.kind === "heading" && line.level === 2)) return texts.join("\n");
  const isUnderline = (index: number) =>
    bodyLines[index]?.kind === "markup" &&
    bodyLines[index - 1]?.kind === "heading" &&
    /^\s*-+\s*$/.test(texts[index] ?? "");
  return bodyLines
    .flatMap((line, index) => {
      if (line.kind === "heading") return `${"#".repeat(Math.min(line.level + 1, 6))} ${line.title}`;
      return isUnderline(index) ? [] : (texts[index] ?? "");
    })
    .join("\n");
}

/** A fence that is left open would swallow the rules that come after it in the layer. */
function closingFence(lines: readonly Line[]): string {
  const fence = lines.findLast(({ kind }) => kind === "fence-open" || kind === "fence-close");
  return fence?.kind === "fence-open" ? `\n${/`{3,}|~{3,}/.exec(fence.text)?.[0]}` : "";
}
