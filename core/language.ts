// The language in which aidlc itself speaks to a person. What it tells a model stays English.
import { listSome } from "./text/phrases.ts";

export const LANGUAGES = ["en", "ja"] as const;
export type Language = (typeof LANGUAGES)[number];

/** The same texts in each language, kept beside the code that shows them. A missing text does not compile. */
export const wording = <Words>(en: Words, ja: NoInfer<Words>): Record<Language, Words> => ({ en, ja });

/** The agreeing option of every question that is reserved for a person. Typing it counts too. */
export const APPROVE = wording("Approve", "承認");

/** The language in which a reserved question was put. */
export const askLanguage = ({ options }: { options: readonly string[] }): Language =>
  /[\u3040-\u9fff]/.test(options[0] ?? "") ? "ja" : "en";

/** The language for a name in the config or a locale. Any language but Japanese gets English. */
export const languageNamed = (name: string | undefined): Language | undefined =>
  name ? (/^(?:j[ap](?![a-z])|japanese|nihongo|日本語)/i.test(name.normalize("NFKC").trim()) ? "ja" : "en") : undefined;

/** The first line without its quoted parts. Quotations and pasted text say nothing of the writer's language. */
export const ownWords = (text: string): string =>
  (text.trim().split("\n", 1)[0] ?? "").slice(0, 2000).replace(/`[^`]*`|"[^"]*"/g, "");

const KANA = /[\u3040-\u30ff\uff66-\uff9f]/;
const ENGLISH = /\b(?:the|to|and|in|of|is|for|with|when|that)\b/gi;

/** Undefined for a text that shows no language, such as "ok", a command or a ticket's number. */
export function languageWritten(text: string): Language | undefined {
  const own = ownWords(text).replace(/^\/\S+|--[\w-]+(?:[ =][\w,-]+)?/g, "");
  if (KANA.test(own) && (own.match(ENGLISH)?.length ?? 0) < 2) return "ja";
  // A pasted error may be followed by a question in Japanese, so look at the last line too.
  const last = ownWords(text.trimEnd().slice(-500).split("\n").at(-1) ?? "");
  if (last !== ownWords(text) && /(?:[てかい]|ます|です)[。?？!！]*$/.test(last) && KANA.test(last)) return "ja";
  return /[a-z]{2,}(?: [a-z']+){2}/i.test(own) ? "en" : undefined;
}

export const localeLanguage = ({ LC_ALL, LC_MESSAGES, LANG }: NodeJS.ProcessEnv = process.env): Language =>
  languageNamed(LC_ALL || LC_MESSAGES || LANG) ?? "en";

/** The language for all that concerns one intent. It follows from the record, so it is the same in every session. */
export const intentLanguage = (intent: {
  request: string;
  tickets?: { request: string };
  plan: { settings: { language?: string } };
}): Language =>
  languageNamed(intent.plan.settings.language) ??
  languageWritten(intent.tickets?.request ?? "") ??
  languageWritten(intent.request) ??
  localeLanguage();

/** "a, b and 3 more", or "a、b ほか3件". */
export function listIn(language: Language, items: readonly string[], most: number, separator?: string): string {
  if (language === "en") return listSome(items, most, separator);
  const shown = items.slice(0, most).join(separator ?? "、");
  return items.length > most ? `${shown} ほか${items.length - most}件` : shown;
}
