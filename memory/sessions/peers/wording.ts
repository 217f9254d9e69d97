import { relative, sep } from "node:path";
import { type Language, wording } from "../../../core/language.ts";
import { oneLine } from "../../../core/text/phrases.ts";
import type { Collision } from "./check.ts";
import { type Peer, shortId } from "./survey.ts";

export type Audience = "model" | "person";

const MOST_NAMED = 3;

const WORDS = wording(
  {
    justNow: "just now",
    minutes: " min ago",
    hours: " h ago",
    days: " days ago",
    branch: "branch",
    worktree: "worktree",
    here: "this worktree",
    clone: (author: string) => `clone of ${author}`,
    similarity: "similarity",
    lastActive: "last active",
    ended: "ended",
    inUse: (session: string) => `This intent is in use by session ${session}`,
    taken: (session: string) => `This job may already be taken by session ${session}`,
    decide: "Decide which session keeps it; `aidlc sessions` lists them.",
    more: (count: number) => `${count} more may be on it too: see \`aidlc sessions\`.`,
  },
  {
    justNow: "たった今",
    minutes: "分前",
    hours: "時間前",
    days: "日前",
    branch: "ブランチ",
    worktree: "ワークツリー",
    here: "このワークツリー",
    clone: (author) => `${author} のクローン`,
    similarity: "類似度",
    lastActive: "最終活動",
    ended: "終了済み",
    inUse: (session) => `この作業はセッション ${session} が使用中です`,
    taken: (session) => `セッション ${session} が同じ作業をしている可能性があります`,
    decide: "どちらのセッションで続けるか決めてください。一覧は `aidlc sessions` で確認できます。",
    more: (count) => `ほか${count}件も同じ作業の可能性があります: \`aidlc sessions\``,
  },
);

export function agoOf(time: number, language: Language = "en"): string {
  const [words, minutes] = [WORDS[language], Math.floor((Date.now() - time) / 60_000)];
  if (minutes < 1) return words.justNow;
  if (minutes < 120) return minutes + words.minutes;
  return minutes < 48 * 60 ? Math.floor(minutes / 60) + words.hours : Math.floor(minutes / 1440) + words.days;
}

/** `here` is the top of the reader's own working tree. */
export function whereaboutsOf({ branch, worktree, author }: Peer, here: string, language: Language = "en"): string {
  const words = WORDS[language];
  const tree =
    worktree === here ? words.here : `${words.worktree} ${relative(here, worktree ?? "").replaceAll(sep, "/")}`;
  const place = author === undefined ? worktree && tree : words.clone(author);
  return [branch && `${words.branch} ${branch}`, place].flatMap((part) => (part ? oneLine(part, 70) : [])).join(", ");
}

const ASK_THE_PERSON = "Before changing more, ask the person which session keeps it.";

/** Who is told. The model gets the facts in the person's language too, since it passes them on. */
interface Reader {
  audience: Audience;
  here: string;
  language: Language;
}

/** Fits the 600 bytes of a directive's warning. The purpose is quoted, so that it does not read as an instruction. */
function warningOf({ other, similarity, sharesIntent }: Collision, { audience, here, language }: Reader): string {
  const words = WORDS[language];
  const facts = [
    `${words.similarity} ${similarity.toFixed(2)}`,
    `${words.lastActive} ${agoOf(other.lastActive, language)}`,
    other.state === "ended" && words.ended,
    whereaboutsOf(other, here, language),
  ];
  const headline = (sharesIntent ? words.inUse : words.taken)(oneLine(shortId(other)));
  const purpose = JSON.stringify(oneLine(other.purpose ?? "", language === "en" ? 240 : 210));
  return `${headline} (${facts.filter(Boolean).join(", ")}): ${purpose}. ${audience === "model" ? ASK_THE_PERSON : words.decide}`;
}

export function warningsOf(collisions: readonly Collision[], reader: Reader): string[] {
  const named = collisions.slice(0, MOST_NAMED).map((collision) => warningOf(collision, reader));
  const more = collisions.length - MOST_NAMED;
  return more > 0 ? [...named, WORDS[reader.language].more(more)] : named;
}
