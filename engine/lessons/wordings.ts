// How each proposal was last put to a person. It outlives the question, so a changed file costs no rewording.
import * as z from "zod/mini";
import { readJson } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { Proposed } from "../../memory/lessons/lesson.ts";

const text = z.optional(z.string());

/** What departs from the engine's draft. An empty `check` is none. */
const Wording = z.object({ rule: text, to: text, check: z.optional(z.record(z.string(), z.string())) });
export type Wording = z.infer<typeof Wording>;

const Put = z.object({ wording: Wording, space: z.string(), lesson: Proposed });
type Put = z.infer<typeof Put>;

const fileOf = (pattern: string) => `${LOCAL}/proposals/${pattern}.json`;

export const lastPut = (root: string, pattern: string): Put | undefined => readJson(root, fileOf(pattern), Put);

export const rememberPut = (root: string, put: Put): void =>
  writeFile(root, fileOf(put.lesson.pattern), JSON.stringify(put));

export const forgetPut = (root: string, pattern: string): void => remove(root, fileOf(pattern));
