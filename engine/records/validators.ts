// An intent's log, and the local files that its steps and questions keep.

import * as z from "zod/mini";
import { IntentEvent } from "../../core/model/events.ts";
import { Graph } from "../../core/model/graph.ts";
import { objectValidator, type Valid, validator } from "../../core/validator.ts";
import { CONSENT_TOPICS } from "../../core/workflow/topics.ts";

export const StoredEvent = validator(IntentEvent);
export const StoredGraph = validator(Graph);

export const Closed = validator(z.record(z.string(), z.object({ stamp: z.string(), at: z.string() })));

/** `before` is the digest of the text that the edit was made for, null if there was no file. */
const Edit = z.object({ path: z.string(), before: z.nullable(z.string()), text: z.string() });

/** What the agent proposes for some rules in `aidlc enforce`, with what the engine found when it tried that. */
const Draft = z.object({
  /** Its line in the drafts' file. */
  line: z.number(),
  rules: z.array(z.object({ id: z.string(), path: z.string(), line: z.number(), text: z.string() })),
  held_by: z.enum(["check", "judge", "none"]),
  /** The inside of each check block, exactly as it is to be written. */
  blocks: z.array(z.string()),
  /** Why nothing can hold the rules, or why a check that the engine doubted is right. */
  reason: z.optional(z.string()),
  /** For a linter's rule, the command or the line of config that switches it on. */
  linter: z.optional(z.string()),
  commands: z.array(z.string()),
  /** The replay of each check. `hits` describes the latest few. */
  trials: z.array(
    z.object({
      check: z.string(),
      commits: z.number(),
      concerned: z.number(),
      fired: z.number(),
      hits: z.array(z.string()),
      why: z.optional(z.string()),
    }),
  ),
});
export type Draft = z.infer<typeof Draft>;

export const Consent = objectValidator({
  topic: z.enum(CONSENT_TOPICS),
  /** What it is about, in the asking feature's own terms. A newer consent on the same subject replaces the older. */
  subject: z.string(),
  /** The question's text. The commands to be trusted are listed after it. */
  question: z.string(),
  /** The agreeing option, then the declining one. */
  options: z.tuple([z.string(), z.string()]),
  trust: z.array(z.string()),
  /** What each of those commands is for, in the same order. */
  labels: z.optional(z.array(z.string())),
  /** The commands that rules run. A correction cannot replace these. */
  ofRules: z.optional(z.array(z.string())),
  edits: z.array(Edit),
  /** Set if the person may correct the project's commands. It is the config that their corrections are applied to. */
  config: z.optional(Edit),
  /** The files that the person is to read with the question. */
  artifacts: z.optional(z.array(z.string())),
  /** The drafts of which the person may accept any, in the order of their numbers. `written` is their file's digest. */
  sitting: z.optional(z.object({ space: z.string(), written: z.string(), drafts: z.array(Draft) })),
  declined: z.optional(z.boolean()),
});
export type Consent = Valid<typeof Consent>;

export const Unmasked = validator(z.array(z.object({ masked: z.string(), whole: z.string() })));

/** For each part of the rules, which file each of its pieces is from, and how long the piece is. */
export const Cuts = validator(z.array(z.array(z.object({ path: z.string(), length: z.number() }))));

/** `documents` is the state of the gate's documents before the latest call. */
export const Activity = objectValidator({ gate: z.string(), documents: z.string() });
export type Activity = Valid<typeof Activity>;

/** `lines` are the keys of the file's changed lines, where there are few enough to keep. */
export const CodeSetAside = validator(z.array(z.object({ path: z.string(), lines: z.optional(z.string()) })));
