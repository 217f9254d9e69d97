// Takes imported sections out of their files, and leaves what the rest of a file still needs.
import { peekText } from "../../../core/files/read.ts";
import { remove, writeFile } from "../../../core/files/write.ts";
import { LIMITS } from "../../../core/limits.ts";
import { eolOf } from "../../../core/text/encoding.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { type Line, scanLines } from "../../../core/text/scan.ts";
import { globsNamedBy, textOf } from "../../../memory/rules/sections.ts";
import { labelDefinedBy, type Offer, type Outline, type Part } from "./offers.ts";
import { filesPointedAt, inclusionsIn } from "./references.ts";

/** Its rules are one person's and are not offered, but it may pull in a file that is. */
const PERSONAL_FILE = "CLAUDE.local.md";

/** Returns the files. One in which nothing is left is deleted, unless another of `outlines` leads to it. */
export function removeOriginals(root: string, outlines: readonly Outline[], taken: readonly Offer[]): string[] {
  const personal = { path: PERSONAL_FILE, text: peekText(root, PERSONAL_FILE, LIMITS.rulesPerStage) ?? "" };
  const needed = [personal, ...outlines.map(({ source }) => source)].flatMap(({ path, text }) =>
    scanLines(text).flatMap((line) => filesPointedAt(root, path, line).map(foldName)),
  );
  return [...new Set(taken.map(({ outline }) => outline))].map((outline) => {
    const { path, linked } = outline.source;
    const rest = remainderOf(root, outline, new Set(taken.map(({ part }) => part)));
    if (rest || linked || needed.includes(foldName(path))) writeFile(root, path, rest);
    else remove(root, path);
    return path;
  });
}

/** Empty if it would be front matter and blank lines alone. */
function remainderOf(root: string, { source, header, parts }: Outline, taken: ReadonlySet<Part>): string {
  const eol = eolOf(source.text);
  const texts = source.text.split(/(?<=\n|\r(?!\n))/);
  const put = ({ number }: Line, text: string) => texts.splice(number - 1, 1, text);
  const isLeft = (part: Part) =>
    [...part.headingLines, ...part.bodyLines].some(({ number }) => texts[number - 1]?.trim());
  const staying = foldName(textOf(parts.filter((part) => !taken.has(part)).flatMap(({ bodyLines }) => bodyLines)));

  // From the end, so that a title knows whether any of its sections is left.
  for (const part of parts.toReversed()) {
    const sections = parts.filter(({ parent }) => parent === part);
    const headsSome = sections.some(isLeft);
    const wasCarried = taken.has(part) || sections.some((section) => taken.has(section));
    for (const line of taken.has(part) ? part.bodyLines : []) {
      const label = labelDefinedBy(line);
      if ((label && staying.includes(label)) || (headsSome && globsNamedBy(line).length > 0)) continue;
      // A file is pulled in only where its name stands, so the name stays.
      put(
        line,
        inclusionsIn(root, source.path, line)
          .map(({ written }) => written + eol)
          .join(""),
      );
    }
    if (!wasCarried || headsSome || part.bodyLines.some(({ number }) => texts[number - 1]?.trim())) continue;
    for (const line of [...part.headingLines, ...part.bodyLines]) put(line, "");
  }
  return texts.some((text, index) => text.trim() && !header.lines.includes(index + 1)) ? texts.join("") : "";
}
