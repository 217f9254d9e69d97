// A skill's run lasts from its call to the end of the turn, or to the next skill. No skill has to log anything.
import { randomHex } from "../../core/files/secrets.ts";
import type { HookEventBase, HookReply } from "../../core/model/hook.ts";
import type { JournalEntry } from "../../memory/lessons/schema.ts";
import { skillFiles } from "../../memory/lessons/skills.ts";
import { entryOf, outcomeOf, type TurnCounter } from "../../memory/lessons/trail.ts";
import type { Trail } from "../../memory/lessons/validators.ts";
import type { HookContext } from "../context.ts";
import { updateTrail } from "./update-trail.ts";

export async function startSkill(context: HookContext, event: HookEventBase, skill: string): Promise<HookReply> {
  if (!skill || skill === "aidlc" || event.inSubagent) return {};
  await updateTrail(context, event, (trail, turns) => {
    const ended = end(trail, turns);
    const timestamp = new Date().toISOString();
    trail.skill = { id: randomHex(12), skill, timestamp, context: trail.stage?.context, mark: turns.mark() };
    return ended;
  });
  return {};
}

/** The host's own commands start with a slash too. */
export const startTypedSkill = async (context: HookContext, event: HookEventBase, name: string): Promise<HookReply> =>
  skillFiles(context.root, context.host.skillFile).has(name) ? startSkill(context, event, name) : {};

export async function endSkill(context: HookContext, event: HookEventBase): Promise<HookReply> {
  await updateTrail(context, event, end);
  return {};
}

function end(trail: Trail, turns: TurnCounter): JournalEntry[] {
  const run = trail.skill;
  trail.skill = undefined;
  return run ? [entryOf("skill", run, outcomeOf(run, trail), turns)] : [];
}
