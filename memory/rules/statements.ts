// The single rules of a text, which are its list items and paragraphs, and the rule that a check block holds.
import { oneLine } from "../../core/text/phrases.ts";
import type { Line } from "../../core/text/scan.ts";
import { BULLET, gistOf, globsNamedBy } from "./sections.ts";

export interface Statement {
  /** Its lines as they are written, joined by spaces. */
  text: string;
  /** Its first and last line. */
  line: number;
  end: number;
}

/** Each list item and paragraph among the lines that `scanLines` gives. */
export function statementsIn(lines: readonly Line[]): Statement[] {
  const statements: Statement[] = [];
  let current: Statement | undefined;
  for (const line of lines) {
    if (line.kind !== "text" || globsNamedBy(line).length > 0) current = undefined;
    else if (current && !BULLET.test(line.text))
      Object.assign(current, { text: `${current.text} ${line.text}`, end: line.number });
    else {
      current = { text: line.text, line: line.number, end: line.number };
      statements.push(current);
    }
  }
  return statements;
}

/** A rule's words on one line, without its bullet. */
export const wordsOf = ({ text }: Statement): string => text.replace(BULLET, "").replace(/\s+/g, " ").trim();

/** What screens and the log call a list item that has a check inside it. */
export const nameOfItem = (heading: string, words: string): string => `${heading}: ${oneLine(words, 120)}`;

/** Whether a check holds one item of a list, and not all that stands under its heading. */
export const holdsOneItem = ({ rule, words }: { rule: string; words: string }): boolean =>
  rule.endsWith(nameOfItem("", words));

/** The same for a rule however it is wrapped or emphasised. Japanese is wrapped within words, so spaces do not count. */
export const keyOfRule = (words: string): string =>
  gistOf(words.startsWith(">") ? words.replace(/(?:^|\s)>+(?=\s)/g, "") : words).replace(/[\s*_\\]/g, "");
