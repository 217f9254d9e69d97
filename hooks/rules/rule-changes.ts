// Keeps the agent from getting past a check by changing it. However the change was made, it shows as a difference between
// the checks in the files and the confirmed ones. A difference that is first seen when the person speaks is theirs, and
// is confirmed by that. One that is seen while the agent is at work is held until the person confirms it.
import { commitOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { type Confirmed, OUTSIDE_WORKFLOWS, readConfirmed, writeConfirmed } from "../../memory/rules/confirmed.ts";
import type { HookContext } from "../context.ts";
import { indexOf, keyedChecksOf, missingFrom } from "./in-force.ts";

export async function watchRules(context: HookContext, event: HookEvent, who: "person" | "agent"): Promise<HookReply> {
  const bySpace = readConfirmed(context.root);
  if (who === "agent" && Object.keys(bySpace).length === 0) return {};
  const index = await indexOf(context);
  const confirmed = bySpace[index.space];
  const missing = confirmed ? missingFrom(index, confirmed) : [];
  const messages = () => import("./held-rules.ts");

  if (who === "agent") {
    if (!confirmed || missing.join() === confirmed.held.join()) return {};
    return (await messages()).holdMissing(context, index.space, confirmed, missing);
  }
  if (!confirmed && index.checks.length === 0) return {};
  const held = missing.filter((key) => confirmed?.held.includes(key));
  const repository = repositoryOf(context.root);
  const now: Confirmed = {
    checks: [...keyedChecksOf(index), ...(confirmed?.checks.filter(({ key }) => held.includes(key)) ?? [])],
    outsideWorkflows: index.outsideWorkflows || held.includes(OUTSIDE_WORKFLOWS),
    head: repository && (await commitOf(repository, "HEAD")),
    held,
  };
  writeConfirmed(context.root, index.space, now);
  return held.length > 0 && event.type === "session-start" ? (await messages()).tellHeld(context, now, held) : {};
}
