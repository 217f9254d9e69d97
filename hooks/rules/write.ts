// Before a write, reminds the agent of the rules about its files. After it, tells the agent which checks it broke.
import { projectPath } from "../../core/files/paths.ts";
import { asInProject } from "../../core/layout.ts";
import type { Check } from "../../core/model/checks.ts";
import type { HookEvent, HookReply, Notice, ToolCall } from "../../core/model/hook.ts";
import type { LayerText } from "../../memory/rules/layers.ts";
import { activeWork, type HookContext } from "../context.ts";
import { noticedIn } from "../notices.ts";
import { layersOf, reachesOutsideWorkflows } from "./reach.ts";
import { mayMatch, remindersFor, ruleTargetsOf } from "./targets.ts";

export type Write = Extract<ToolCall, { kind: "edit" | "shell" }>;

export async function aroundWrite(
  context: HookContext,
  event: HookEvent<"before-tool" | "after-tool">,
  tool: Write,
  { sign, askRecords }: { sign: RegExp; askRecords: boolean },
): Promise<HookReply> {
  const { root } = context;
  const isBefore = event.type === "before-tool";
  const written =
    tool.kind === "edit"
      ? [tool.path]
      : (await import("../shell-effects.ts")).effectsOf(tool.command, event.cwd).written;
  const onDisk = written.flatMap((path) => projectPath(root, path, event.cwd) || []);
  const paths = [...new Set(isBefore ? onDisk.map(asInProject) : onDisk)];
  if (paths.length === 0) return {};

  const due: (LayerText & { notices: Notice[]; hookChecks?: Check[] })[] = [];
  for (const layer of layersOf(context).filter(({ text }) => sign.test(text))) {
    const targets = await ruleTargetsOf(root, layer);
    if (isBefore) {
      const notices = await remindersFor(layer.path, targets, paths, noticedIn(context, event));
      if (notices.length > 0) due.push({ ...layer, notices });
    } else {
      const hookChecks = targets.hookChecks?.filter((check) => paths.some((path) => mayMatch(path, check.in)));
      if (!hookChecks || hookChecks.length > 0) due.push({ ...layer, notices: [], hookChecks });
    }
  }
  const layers = due.length > 0 || askRecords ? await inForce(context, due) : undefined;
  if (!layers) return {};
  if (isBefore) return { notices: layers.flatMap(({ notices }) => notices) };
  return (await import("./after-write.ts")).tellBroken(root, { layers, askRecords }, paths, tool);
}

/** Keeps a phase's layers only during a stage of that phase. Returns nothing if rules are off for this session. */
async function inForce<Layer extends LayerText>(context: HookContext, layers: Layer[]): Promise<Layer[] | undefined> {
  const common = layers.filter(({ scope }) => scope !== "phase");
  const work = await activeWork(context);
  if (!work) return (await reachesOutsideWorkflows(context.root)) ? common : undefined;
  if (common.length === layers.length) return common;
  const { stagePositionOf } = await import("../../core/workflow/position.ts");
  const ofStage = stagePositionOf(work.intent, work.record.documents)?.stage.rules_in_context ?? [];
  return layers.filter((layer) => common.includes(layer) || ofStage.some(({ path }) => path === layer.path));
}
