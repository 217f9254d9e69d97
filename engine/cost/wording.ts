// A cost in words, for `status`, `retro`, `run` and a pull request. What is unknown is never shown as a number.
import { allTokens, type Cost, type Figures } from "../../core/cost.ts";
import { type Language, listIn, wording } from "../../core/language.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { HOSTS } from "../../protocols/hosts/index.ts";

const WORDS = wording(
  {
    columns: ["cost", "time", "tokens in", "from cache", "out"],
    total: "total",
    unknown: "unknown",
    none: "Cost: unknown.",
    some: "A figure with + is a lower bound.",
    why: (hosts: string) => `aidlc has no record of tokens or time${hosts && ` from ${hosts}`}`,
    forAll: (why: string) => `${why}.`,
    forSome: (why: string) => `For some of the work, ${why}.`,
  },
  {
    columns: ["コスト", "時間", "入力トークン", "キャッシュ", "出力"],
    total: "合計",
    unknown: "不明",
    none: "コスト: 不明。",
    some: "「+」の付いた値は下限です。",
    why: (hosts) => `${hosts && `${hosts} の`}トークン数と時間の記録がありません`,
    forAll: (why) => `${why}。`,
    forSome: (why) => `作業の一部について、${why}。`,
  },
);

function formatSeconds(seconds: number): string {
  if (seconds < 1) return `${Math.max(seconds, 0.1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function formatCount(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}

const bounded = ({ complete }: Figures, texts: string[]) => texts.map((text) => (complete ? text : `${text}+`));

/** The time and all tokens together, as two cells. */
export function costInBrief(figures: Figures | undefined, language: Language): string[] {
  const { unknown } = WORDS[language];
  if (!figures?.tokens) return [unknown, unknown];
  return bounded(figures, [formatSeconds(figures.seconds ?? 0), formatCount(allTokens(figures.tokens))]);
}

/** A table with its heading first, which is empty if nothing is known, and a sentence on whatever is not. */
export function describeCost(cost: Cost, language: Language): { rows: string[][]; note: string } {
  const words = WORDS[language];
  const titles = cost.unrecorded_hosts.map((host) => HOSTS.find(({ name }) => name === host)?.title ?? oneLine(host));
  const why = words.why(listIn(language, titles, 4));
  if (!cost.tokens) return { rows: [], note: `${words.none} ${words.forAll(why)}` };

  const rowOf = (name: string, figures: Figures) => {
    if (!figures.tokens) return [name, ...words.columns.slice(1).map(() => words.unknown)];
    const { input, cache_write, cache_read, output } = figures.tokens;
    const counts = [input + cache_write, cache_read, output].map(formatCount);
    return [name, ...bounded(figures, [formatSeconds(figures.seconds ?? 0), ...counts])];
  };
  const stages = cost.stages.map((each) => rowOf(oneLine(each.stage), each));
  return {
    rows: [words.columns, ...stages, ...(stages.length > 1 ? [rowOf(words.total, cost)] : [])],
    note: cost.complete ? "" : `${words.some} ${words.forSome(why)}`,
  };
}
