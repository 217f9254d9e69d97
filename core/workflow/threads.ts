// Review threads as a revision: the words that ask for one, and the agent's account of each thread.
import { type Language, wording } from "../language.ts";
import type { Account, Thread } from "../model/forge.ts";
import { splitLines } from "../text/encoding.ts";
import { oneLine } from "../text/phrases.ts";
import { withoutHostTags } from "../text/quote.ts";
import type { Intent } from "./intent.ts";

const VERB =
  "address|fix|handle|resolve|answer|apply|incorporate|(?:respond|reply) to|(?:go|work) through|deal with|take care of|look at|check";
const PULL = "pr|mr|(?:pull|merge) request";
const WHICH = String.raw`(?:(?:all|of|the|my|our|these|those|open|unresolved|remaining|outstanding|new|latest|\w+['’]s) )*`;
const REMARKS = "comments?|feedback|threads?|findings|suggestions|remarks|nits";
const ASKING = new RegExp(
  String.raw`^(?:(?:please|now|can you|could you),? )*(?:${VERB}) ${WHICH}(?:(?:(?:code )?review(?:ers?)?['’]?s?|${PULL}) ){1,2}(?:${REMARKS})(?= (?:on|in|from|and|but|except|please)\b|[\s]*(?:[.,;:!?]|$))` +
    String.raw`|^(?:please )?(?:${VERB}) ${WHICH}(?:${REMARKS}) (?:on|in|from) ${WHICH}(?:${PULL}|review)\b` +
    `|^(?:please )?address ${WHICH}(?:${REMARKS}|review)[.!]?$` +
    "|(?:レビュー|PR|MR|プルリク(?:エスト)?)(?:の|での)?(?:コメント|指摘)(?:事項)?[にをへ]?(?:対応|反映|修正|直|解決)",
  "i",
);

/** Whether the person asks for a pull request's review to be worked in, as in "address the review comments". */
export const asksForThreads = (text: string): boolean => ASKING.test(oneLine(text, 600));

/** What the agent is told on a branch whose work is finished. */
export const WAYS_ON =
  "Offer to go on with it: `aidlc revise --threads` takes up its pull request's unresolved review threads, and `aidlc revise --from-prompt` the person's own changes. They type /aidlc pr to open or update a draft.";

export const placeOfThread = ({ path, line }: Thread): string =>
  path ? oneLine(line ? `${path}:${line}` : path, 400) : "";

/** Reads lines such as `T1: renamed it`, also as list items, in bold, or with the thread's place after its id. */
export function accountsIn(text: string): Account[] {
  const accounts: Account[] = [];
  for (const line of splitLines(text)) {
    const [, id, note = ""] =
      /^[\s#*_>-]*(T\d+)\b[*_\s]*(?:\([^)]*\))?[*_]*[:：]?[*_]*(.*)/i.exec(line.normalize("NFKC")) ?? [];
    const last = accounts.at(-1);
    if (id) accounts.push({ id: id.toUpperCase(), note });
    else if (last && !line.startsWith("#")) last.note += ` ${line}`;
  }
  return accounts
    .map(({ id, note }) => ({ id, note: oneLine(note, 600) }))
    .filter(({ note }) => /[\p{L}\p{N}]/u.test(note));
}

const WORDS = wording(
  { heading: "Review threads, with the agent's account of each", none: "not accounted for" },
  { heading: "レビューのスレッドと、エージェントによる対応の説明", none: "説明がありません" },
);

/** A heading, and a line for each thread: where it is, how it opens, and what the agent says that it did. */
export function describeThreads({ threads }: Intent, language: Language): { heading: string; lines: string[] } {
  const { heading, none } = WORDS[language];
  const lines = (threads?.list ?? []).map((thread) => {
    const account = threads?.accounts?.find(({ id }) => id === thread.id)?.note ?? none;
    return `${[thread.id, placeOfThread(thread), JSON.stringify(oneLine(withoutHostTags(thread.text), 90))].filter(Boolean).join(" ")} → ${account}`;
  });
  return { heading, lines };
}
