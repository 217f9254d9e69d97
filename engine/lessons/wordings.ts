// How each proposal was last put to a person. This is kept after the question has lapsed, so that nobody has to
// word the rule again when its file has changed.

import * as z from "zod/mini";
import { readJson } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Verdict } from "../../core/model/events.ts";
import { lessonLog, Proposed } from "../../memory/lessons/lesson.ts";

const text = z.optional(z.string());

/** What differs from the engine's draft. An empty `check` means that the rule gets no check. */
const Wording = z.object({ rule: text, to: text, check: z.optional(z.record(z.string(), z.string())) });
export type Wording = z.infer<typeof Wording>;

const AskedProposal = z.object({ wording: Wording, space: z.string(), lesson: Proposed });
type AskedProposal = z.infer<typeof AskedProposal>;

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
