// How each proposal was last put to a person. This is kept after the question has lapsed, so that nobody has to
// word the rule again when its file has changed.

import { readJson } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Verdict } from "../../core/model/events.ts";
import { lessonLog } from "../../memory/lessons/lesson.ts";
import { AskedProposal } from "./validators.ts";

const fileOf = (pattern: string) => `${LOCAL}/proposals/${pattern}.json`;

export const lastAsked = (root: string, pattern: string): AskedProposal | undefined =>
  readJson(root, fileOf(pattern), AskedProposal);

export const rememberAsked = (root: string, asked: AskedProposal): void =>
  writeFile(root, fileOf(asked.lesson.pattern), JSON.stringify(asked));

/** Records a person's decision on a proposal. If they accepted it, the caller has already made its edit. */
export async function lessonSettled(root: string, subject: string, accepted: boolean, verdict: Verdict): Promise<void> {
  const asked = lastAsked(root, subject);
  if (!asked) return;
  await lessonLog(root, asked.space).add([{ ...asked.lesson, accepted, verdict }]);
  remove(root, fileOf(subject));
}
