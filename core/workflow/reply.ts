// Reads what a person typed in reply to a question: assent, an option, or corrections to commands.
import type { ProjectCheckName } from "../model/terms.ts";
import { foldName } from "../text/phrases.ts";

/** `explicit` counts while the question is open; `loose` could answer anything, so only as the first reply to it. */
export type Assent = "explicit" | "loose" | "none";

const EXPLICIT = [
  /^(?:i |we )?approved?(?: it| this| that| the (?:gate|stage|change|changes|plan|fix))?$/,
  /^承認(?:します|する|しました|いたします|致します|です|で(?:お願いします)?)?$/,
];

const LOOSE = [
  /^(?:lgtm|sgtm|ok|okay|y|yes|yep|yeah|sure|good|go|go ahead|go on|proceed|continue|ship it|👍)$/,
  /^(?:looks|sounds) (?:good|great|fine)(?: to me)?$/,
  /^(?:はい|了解(?:です|しました)?|(?:ok|lgtm)です|オッケー|オーケー|いいよ|(?:いい|良い|よい)です|大丈夫です)$/,
  /^(?:問題(?:ない(?:です)?|なし|ありません)|(?:進めて|続けて)(?:ください)?|どうぞ)$/,
];

const COURTESY = /^(?:please|thanks|thank you|thx|ありがとう(?:ございます)?|(?:よろしく)?お願いします|よろしく)$/;

/** The engine prints the word in quotes, and people copy it so. */
const QUOTED = /^\s*(?:"(.*)"|'(.*)'|`(.*)`|“(.*)”|‘(.*)’|「(.*)」|『(.*)』)[.!。\s]*$/;

/**
 * Whether a whole message is assent and nothing else. Every phrase in it must be a known one, so that a question,
 * a negation, a condition or a quotation within it is no approval without a list of the ways to write those.
 */
export function assentIn(message: string): Assent {
  // A reply that trails off, such as "ok...", expresses doubt.
  if (message.length > 200 || /\.\.|…/.test(message)) return "none";
  const phrases = foldName(message)
    .replace(/^\s*\/aidlc\s+/, "")
    .replace(QUOTED, "$1$2$3$4$5$6$7")
    .replace(/[\u{1F3FB}-\u{1F3FF}]|\uFE0F/gu, "")
    .split(/[,.!、。\n]|\b(please|thanks|thank you|yes|okay|ok|lgtm)\b(?!です)|(👍)/u)
    .map((phrase) => phrase?.replace(/\s+/g, " ").trim())
    .filter((phrase) => phrase && !COURTESY.test(phrase));

  const isAny = (patterns: RegExp[]) => (phrase: string) => patterns.some((pattern) => pattern.test(phrase));
  if (phrases.length === 0 || !phrases.every(isAny([...EXPLICIT, ...LOOSE]))) return "none";
  return phrases.some(isAny(EXPLICIT)) ? "explicit" : "loose";
}

const wordsOf = (message: string) => foldName(message.slice(0, 200)).replace(/^[\s"'`「]+|[\s"'`」.!。]+$/g, "");

export const namesOption = (message: string, option = "no"): boolean => wordsOf(message) === foldName(option);

export const mentionsOption = (message: string, options: readonly string[]): boolean =>
  options.some((option) => wordsOf(message).includes(foldName(option)));

/** Whether the message names the declining option or, as the first reply, is a plain no. */
export const isRefusal = (message: string, option: string | undefined, isFirstReply: boolean): boolean =>
  namesOption(message, option) || (isFirstReply && /^(?:no?|いいえ|却下)$/.test(wordsOf(message)));

/** What a person types to replace a project's command: `test: pnpm vitest run`, `web test: …`, `test 2: …`, `lint: none`. */
export interface Correction {
  /** The package's folder as it was typed. It is empty for the project's root. */
  folder: string;
  kind: ProjectCheckName | "setup";
  /** Which command of a list is meant, counting from 1. */
  number?: number;
  /** The new command. It is empty if the person typed `none`. */
  command: string;
  /** The command stood between backticks, so the person means it as one. */
  isQuoted: boolean;
}

const CORRECTION = /^(?:(\S.{0,300}?)\s)??(test|lint|types|build|setup)(?: ([1-9]))? ?(?::\s|：)\s*(?:\$ )?(\S.*)$/i;
/** A terminal takes one line, so a semicolon before another label parts two corrections as a new line does. */
const BETWEEN = /[\r\n]+|[;；] ?(?=(?:[^\s;]+ )?(?:test|lint|types|build|setup)(?: [1-9])? ?(?::\s|：))/i;
const LONGEST_CORRECTIONS = 4000;

/** The corrections that make up a whole message, beside any assent. Nothing if it says anything else. */
export function correctionsIn(message: string): Correction[] | undefined {
  if (message.length > LONGEST_CORRECTIONS || !/[:：]/.test(message)) return undefined;
  const corrections: Correction[] = [];
  for (const line of message.replace(/^\s*\/aidlc\s+/, "").split(BETWEEN)) {
    const part = line.trim();
    if (!part || assentIn(part) !== "none") continue;
    const whole = inBackticks(part);
    const [, folder = "", kind, number, typed = ""] = CORRECTION.exec(whole ?? part) ?? [];
    if (!kind) return undefined;
    const quoted = inBackticks(typed);
    corrections.push({
      folder,
      kind: kind.toLowerCase() as Correction["kind"],
      number: number ? Number(number) : undefined,
      command: /^(?:none|なし|無し)[.。]?$/i.test(quoted ?? typed) ? "" : (quoted ?? typed),
      isQuoted: (quoted ?? whole) !== undefined,
    });
  }
  return corrections.length > 0 ? corrections : undefined;
}

const inBackticks = (text: string) => /^`([^`]+)`$/.exec(text)?.[1]?.trim();

/** What a person types to let a refused action through, or with `isOfRules` to confirm the agent's change to the rules. */
export interface Allowance {
  isOfRules: boolean;
  reason: string;
  /** `doubtful` words could also ask for a feature, as "allow empty passwords" does. `unlikely` ones most likely do. */
  certainty: "certain" | "doubtful" | "unlikely";
}

const ALLOW =
  /^[/$]aidlc\s+(?:allow|(ルール(?:の?変更)?を?)?許可(?:します|する|で)?)(?:\s+(rules|ルール)|\s+(?:it|this|that))?(?:\s+once)?(?=$|[\s:,.!、。])(.*)$/is;
const BEFORE_REASON = /^\s*(?:[:,.!、。]|--reason[ =]|[-–—]+\s|because\s|(?=["'“「]))\s*/i;
/** "allow admins to delete posts" names somebody other than the agent. */
const ASKS_FOR_FEATURE =
  /^(?!(?:you|for|just|we|i|is|it's)\b)(?:[\w'-]+ ){1,3}(?<!\b(?:due|needs?|ha(?:s|ve)|ok|fine|safe) )to \w/i;

export function allowanceIn(message: string): Allowance | undefined {
  const [whole, ofRules, rules, rest = ""] = ALLOW.exec(message.slice(0, 2000).normalize("NFKC").trim()) ?? [];
  if (!whole) return undefined;
  const reason = rest.replace(BEFORE_REASON, "").replace(QUOTED, "$1$2$3$4$5$6$7").trim();
  const isSetOff = rest === "" || BEFORE_REASON.test(rest);
  const certainty = isSetOff ? "certain" : ASKS_FOR_FEATURE.test(reason) ? "unlikely" : "doubtful";
  return { isOfRules: Boolean(ofRules ?? rules), reason, certainty };
}

/** Which of a question's numbered items a person accepts: these or, with `isExcept`, all the others. */
export interface Selection {
  numbers: number[];
  isExcept: boolean;
}

const ACCEPTS =
  /^(?:\/aidlc )?(?:i )?(?:approve|accept|only|承認)[ :]*(?:only )?|(?: only|のみ|だけ)?を?承認(?:します)?$/;
const EXCEPT = /^(?:all|everything),? (?:but|except)(?: for)? | ?以外は?(?:すべて|全て|全部)?$/;

/**
 * The selection that makes up a whole message, such as `approve 1,3-5`, `approve all but 2` or `2以外を承認`. Numbers
 * alone could answer anything, so they count only as the first reply, and a lone 1 or 2 could mean an option.
 */
export function selectionIn(message: string, isFirstReply: boolean): Selection | undefined {
  const said = foldName(message.slice(0, 2001)).replace(/^[\s"'`「]+|[\s"'`」.!。]+$/g, "");
  const chosen = said.replace(ACCEPTS, "").trim();
  if (message.length > 2000 || (chosen === said && (!isFirstReply || /^[12]$/.test(said)))) return undefined;
  if (/^(?:all|everything|すべて|全て|全部)$/.test(chosen)) return { numbers: [], isExcept: true };
  const list = chosen.replace(EXCEPT, "");
  const numbers: number[] = [];
  for (const item of list.replace(/ ?[-–~〜] ?/g, "-").split(/(?:[\s,、と]|and)+/)) {
    const [first = 1, last = first] = item.split("-").map(Number);
    if (!/^\d{1,4}(?:-\d{1,4})?$/.test(item) || last < first) return undefined;
    for (let number = first; number <= last; number++) numbers.push(number);
  }
  return { numbers, isExcept: list !== chosen };
}

const PULL_REQUESTED =
  /^(?:[/$]aidlc pr(?: --json)?|(?:please )?(?:open|create|update) (?:a|an|the) (?:draft )?(?:pr|mr|(?:pull|merge) request)(?:,? please)?[.!]?|(?:ドラフトの?)?(?:pr|mr|プルリク(?:エスト)?) ?を(?:作って|作成して|出して|更新して)(?:ください)?[。!]?)$/;

/** Whether a whole message asks for a pull request, with no condition and nothing else. */
export const asksForPull = (message: string): boolean =>
  message.length < 100 && PULL_REQUESTED.test(foldName(message).trim().replace(/\s+/g, " "));
