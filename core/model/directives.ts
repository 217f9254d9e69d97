// What the conductor's commands print. Fields may be added; none may be renamed or removed.
import * as z from "zod/mini";
import { TOPICS, type Topic } from "../workflow/topics.ts";
import { Ask } from "./ask.ts";
import { CHECK_CODES } from "./checks.ts";

const paths = z.array(z.string());

export const RuleText = z.object({ path: z.string(), text: z.string() });
export type RuleText = z.infer<typeof RuleText>;

export const LoadSteering = z.object({
  kind: z.literal("load-steering"),
  stage: z.string(),
  bundle: z.string(),
  part: z.number(),
  parts: z.number(),
  precedence: z.optional(z.string()),
  rules_content: z.array(RuleText),
  continue_token: z.string(),
});
export type LoadSteering = z.infer<typeof LoadSteering>;

/** A package to read, and the file for its notes. `changed` lists the files that are newer than existing notes. */
export const SurveyItem = z.object({ package: z.string(), notes: z.string(), changed: z.optional(paths) });
export type SurveyItem = z.infer<typeof SurveyItem>;

export const RunStage = z.object({
  kind: z.literal("run-stage"),
  intent: z.string(),
  stage: z.string(),
  unit: z.optional(z.string()),
  /** What doing the stage for that unit means. */
  unit_note: z.optional(z.string()),
  phase: z.string(),
  agent: z.string(),
  support_agents: z.optional(z.array(z.string())),
  mode: z.enum(["inline", "subagent"]),
  depth: z.string(),
  request: z.string(),
  /** The tickets that the request names, quoted. */
  ticket: z.optional(z.string()),
  /** Absent for English. */
  language: z.optional(z.string()),
  /** Stages that may not apply, each with the condition for skipping it. */
  skip_when: z.optional(z.record(z.string(), z.string())),
  /** Later stages that are still undecided, and whose conditions this context already has. */
  skip_also: z.optional(z.string()),
  survey: z.optional(z.array(SurveyItem)),
  questions_file: z.string(),
  /** Why the stage runs again: the person's feedback, or the documents that changed since it last ran. */
  revision: z.optional(z.string()),
  /** The work that is already done, for a stage that takes it. */
  diff_file: z.optional(z.string()),
  stage_file: z.string(),
  edits_code: z.boolean(),
  rules_in_context: paths,
  rules_note: z.optional(z.string()),
  inline_context_paths: paths,
  /** When knowledge had to be chosen: a line on each offered path, and how to reach the rest. */
  context_hints: z.optional(z.record(z.string(), z.string())),
  more_knowledge: z.optional(z.string()),
  /** The architecture decisions that bear on this stage, a line each. */
  decisions: z.optional(z.array(z.string())),
  /** The specified requirements that bear on this stage, a line each, and what to do about the specification. */
  requirements: z.optional(z.array(z.string())),
  spec_note: z.optional(z.string()),
  context_warnings: z.array(z.string()),
  outputs: paths,
  report_token: z.string(),
});
export type RunStage = z.infer<typeof RunStage>;

export const Review = z.object({
  kind: z.literal("review"),
  stage: z.string(),
  unit: z.optional(z.string()),
  unit_note: z.optional(z.string()),
  agent: z.string(),
  round: z.number(),
  request: z.string(),
  ticket: z.optional(z.string()),
  language: z.optional(z.string()),
  artifacts: paths,
  /** The intent's code changes, where the stage edits code. */
  diff_file: z.optional(z.string()),
  /** The reviewer's persona, what the stage was asked, and what it started from. */
  inline_context_paths: paths,
  context_warnings: z.optional(z.array(z.string())),
  outputs: paths,
  report_token: z.string(),
});
export type Review = z.infer<typeof Review>;

export const InvokeSwarm = z.object({
  kind: z.literal("invoke-swarm"),
  intent: z.string(),
  stage: z.string(),
  agent: z.string(),
  /** What the conductor must do. It is here and not in the skill, so that small work never has to read it. */
  instructions: z.string(),
  /** `brief` is a file with all that the unit's sub-agent needs. */
  units: z.array(
    z.object({ unit: z.string(), worktree: z.string(), brief: z.string(), outputs: paths, report_token: z.string() }),
  ),
  context_warnings: z.optional(z.array(z.string())),
});
export type InvokeSwarm = z.infer<typeof InvokeSwarm>;

export type { Ask };

export const Message = z.object({
  kind: z.enum(["wait", "print", "parked", "done"]),
  message: z.string(),
  intent: z.optional(z.string()),
  /** With `done`: the paths that hold this intent's work. */
  commit: z.optional(paths),
});
export type Message = z.infer<typeof Message>;

const place = { file: z.optional(z.string()), line: z.optional(z.number()) };

export const Failure = z.object({
  kind: z.literal("error"),
  code: z.string(),
  message: z.string(),
  fix: z.string(),
  ...place,
  /** With CHECK_FAILED: the first few findings, whose texts are in `message`. */
  findings: z.optional(z.array(z.object({ code: z.enum(CHECK_CODES), rule: z.string(), ...place }))),
});
export type Failure = z.infer<typeof Failure>;

export const Directive = z.discriminatedUnion("kind", [
  LoadSteering,
  RunStage,
  Review,
  InvokeSwarm,
  z.extend(Ask, { topic: z.enum(Object.keys(TOPICS) as Topic[]) }),
  Message,
  Failure,
]);
export type Directive = z.infer<typeof Directive>;
