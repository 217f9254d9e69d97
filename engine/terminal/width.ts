// Text by the columns that it takes on a terminal, where 日 takes two and a colour code none.

import { eastAsianWidth } from "get-east-asian-width";
import { withoutColours } from "../../core/text/colours.ts";

const PLAIN = /^[ -~]*$/;
/** Text with no zero-width character. Most text is like this, and need not pay for compiling Unicode's classes. */
const SIMPLE = /^[ -~\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uff01-\uff9f]*$/;
/** Marks and joiners, and what a joiner or a skin tone adds to an emoji. */
const WIDTHLESS = String.raw`\u200d\p{Extended_Pictographic}|[\p{Mn}\p{Me}\p{Cf}\p{Emoji_Modifier}]`;

export function widthOf(text: string): number {
  if (PLAIN.test(text)) return text.length;
  const bare = withoutColours(text);
  const characters = [...(SIMPLE.test(bare) ? bare : bare.replace(new RegExp(WIDTHLESS, "gu"), ""))];
  return characters.reduce((sum, character) => sum + eastAsianWidth(character.codePointAt(0) ?? 0), 0);
}

/** The rows that a terminal needs, which breaks long lines itself. */
export const heightOf = (text: string, width: number): number =>
  text.split("\n").reduce((rows, line) => rows + Math.max(Math.ceil(widthOf(line) / width), 1), 0);

export const padded = (text: string, width: number): string => text + " ".repeat(Math.max(width - widthOf(text), 0));

/** For text without colour. */
export function shortened(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  // Some CJK terminals give the ellipsis two columns.
  let room = width - 2;
  const kept = [...text].filter((character) => {
    room -= widthOf(character);
    return room >= 0;
  });
  return `${kept.join("")}…`;
}

const CJK = "\\u3000-\\u30ff\\u3400-\\u9fff\\uff01-\\uff9f";
const COPIED = "`[^`]*`|(?:[\\w.-]+/|\\d{6}-)[^ 、。（）]*";
const NEVER_FIRST = "、。，）」』？！ーァィゥェォッャュョっゃゅょ,:";
/** What no line break may split: a command, a path or an id, which people copy; a word; a CJK character with its marks. */
const PIECE = new RegExp(` *[（「『]*(?:(?:${COPIED}|[^ ${CJK}])+|[${CJK}])[${NEVER_FIRST}]*`, "g");

/** One line of text as lines of at most `width`, but for a piece that is longer by itself. */
export function wrapped(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const lines: string[] = [];
  let line = "";
  for (const piece of text.match(PIECE) ?? []) {
    const fits = line === "" || widthOf(line + piece) <= width;
    if (!fits) lines.push(line);
    line = fits ? line + piece : piece.trimStart();
  }
  return [...lines, line];
}

/** Wraps each line under its own indentation. Continuation lines are indented by `hang` as well. */
export const reflowed = (text: string, width: number, hang = ""): string =>
  text
    .split("\n")
    .map((line) => {
      if (widthOf(line) <= width) return line;
      const indentation = /^ */.exec(line)?.[0] ?? "";
      const lines = wrapped(line.trimStart(), width - indentation.length - hang.length);
      return indentation + lines.join(`\n${indentation}${hang}`);
    })
    .join("\n");
