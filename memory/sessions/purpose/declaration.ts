// A session says what it is for in a line such as `**[Session purpose]** Fix the login loop`.
import { oneLine } from "../../../core/text/phrases.ts";
import { scanLines } from "../../../core/text/scan.ts";

const LABELS = ["Session purpose", "本セッションの目的"];
export const LONGEST_PURPOSE = 600;

export interface Markers {
  /** A text that contains none of these strings has no declaration. */
  needles: string[];
  pattern: RegExp;
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const capitalised = (text: string) => text.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
/** Matches a label in brackets, or in bold with a colon, which models often write instead. */
const labelled = (label: string) =>
  `[[【［]\\*{0,2}${label}\\*{0,2}[\\]】］]|(?<=\\*\\*)${label}(?:[:：]\\*\\*|\\*\\*[:：])`;

/** The markers `Goal` and `**[Goal]**` both mean the label in brackets. Any other, such as `Goal:`, is literal. */
export function markersOf(configured: readonly string[]): Markers {
  const markers = [...LABELS, ...configured].map((marker) => {
    const label = /^\**[[【［](.+)[\]】］]\**$/.exec(marker)?.[1] ?? (/[*#:：[]/.test(marker) ? undefined : marker);
    return label ? { text: label, source: labelled(escaped(label)) } : { text: marker, source: escaped(marker) };
  });
  const spellings = ({ text }: { text: string }) => [text, text.toLowerCase(), capitalised(text), text.toUpperCase()];
  // A marker must open a line or a sentence. Elsewhere, such as after a backtick, it is only being mentioned.
  const lead =
    "(?:^\\s*(?:(?:[-*+#]+|\\d+\\.)\\s+)?(?:[\\u2600-\\u27bf\\ud83c-\\ud83e][\\udc00-\\udfff\\ufe0f]*\\s*)?|[.!]\\s+|[。！]\\s*)";
  return {
    needles: [...new Set(markers.flatMap(spellings))],
    pattern: new RegExp(`${lead}\\*{0,2}(?:${markers.map(({ source }) => source).join("|")})[*:：\\s]*`, "i"),
  };
}

/** A template's placeholder, such as `<the job>`, `{purpose}` or `...`. */
const PLACEHOLDER = /^(?:<[^<>]*>|＜[^＞]*＞|\[[^[\]]*\]|\{+[^{}]*\}+|[\s.…〜○・_-]*)[.。]?$/;
/** Purposes such as "TBD" are ignored, so that two undecided sessions do not collide. */
const UNDECIDED =
  /^[(（]?(?:tbd|none|unknown|not (?:yet )?(?:known|decided|determined)|to be determined|未定|不明)(?: yet|です)?\s*(?:[.。,、;:(（)）—]|$)/i;
/** Matches a bullet before the purpose, and a plan of work after it, whose words would lower the similarity. */
const SURROUNDINGS =
  /^\s*[-–—*]\s+|(?<=[.!]) +(?:I['’]ll|I will|Let me|Let['’]s|First,) .*|(?<=。)\s*(?:まず|では|それでは).*/g;
const isOpenQuotation = (before: string) =>
  /^\s*>|「[^」]*$|“[^”]*$/.test(before) || ["`", '"'].some((mark) => before.split(mark).length % 2 === 0);

/** The last declaration in an assistant's message. Code blocks, quotations and placeholders are ignored. */
export function declarationIn(said: string, { pattern }: Markers): string | undefined {
  const lines = scanLines(said).filter(({ kind }) => kind !== "blank");
  const purposes = lines.flatMap(({ kind, text }, index) => {
    const match = kind === "text" || kind === "heading" ? pattern.exec(text) : null;
    if (!match || isOpenQuotation(text.slice(0, match.index))) return [];
    const next = lines[index + 1];
    const rest = text.slice(match.index + match[0].length) || (next?.kind === "text" ? next.text : "");
    const purpose = oneLine(rest.replaceAll("**", "").replace(SURROUNDINGS, ""), LONGEST_PURPOSE);
    return PLACEHOLDER.test(purpose) || UNDECIDED.test(purpose) ? [] : purpose;
  });
  return purposes.at(-1);
}
