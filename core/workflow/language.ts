import { languageNamed, languageWritten, ownWords } from "../language.ts";
import { oneLine } from "../text/phrases.ts";
import type { Intent } from "./intent.ts";

const HANGUL = /[\uac00-\ud7af]/;

/** For each language, common words of its own that English lacks. */
const TELLING_WORDS: Record<string, string> = {
  Spanish: "el los las una del para con que por",
  French: "le les une des pour dans avec du est",
  German: "der das und eine ein für mit nicht zum",
  Portuguese: "uma não com ao dos na em",
  Italian: "il gli della che di un alla",
};

/**
 * The language of an intent's documents and chat, or nothing for English. It follows from the request, which is in
 * the record, so no compaction or hand-over can lose it.
 */
export function languageOf({
  request,
  tickets,
  plan,
}: Pick<Intent, "request" | "tickets" | "plan">): string | undefined {
  const configured = plan.settings.language;
  if (configured) return languageNamed(configured) === "ja" ? "Japanese" : configured;
  if ((languageWritten(tickets?.request ?? "") ?? languageWritten(request)) === "ja") return "Japanese";
  const own = ownWords(request).slice(0, 500);
  const words = own.toLowerCase().split(/[^a-z\u00e0-\u00ff]+/);
  const count = (list: string) => words.filter((word) => list.split(" ").includes(word)).length;
  const english = count("the to and in of is for with when that");
  if (english < 2 && HANGUL.test(own)) return "Korean";
  const [best] = Object.entries(TELLING_WORDS).sort(([, a], [, b]) => count(b) - count(a));
  if (best && count(best[1]) > Math.max(english, 1)) return best[0];
  const isOther = english === 0 && /[\u00c0-\u1fff\u4e00-\u9fff]/.test(own);
  return isOther ? `the language of ${JSON.stringify(oneLine(own, 60))}` : undefined;
}
