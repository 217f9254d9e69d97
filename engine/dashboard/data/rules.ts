import { claimsOf } from "../../../core/checks/claims.ts";
import { attempt, problemOf } from "../../../core/errors.ts";
import type { RuleLayer, Stage } from "../../../core/model/graph.ts";
import { hasContent } from "../../../core/text/scan.ts";
import { progressOf, stagesOf } from "../../../core/workflow/intent.ts";
import { readBundle, rulesOfStage } from "../../../memory/rules/bundle.ts";
import { parseChecks } from "../../../memory/rules/checks.ts";
import { withoutExamples } from "../../../memory/rules/delivered.ts";
import { dispatchesOf } from "../../../memory/rules/dispatches.ts";
import { describeCheck, digestOfCheck } from "../../../memory/rules/kinds.ts";
import { checksOf, ruleSections, textOf } from "../../../memory/rules/sections.ts";
import { sizeOf } from "../../../memory/rules/size.ts";
import { currentStateOf } from "../../checks/current-state.ts";
import { compileSpace } from "../../method/plan.ts";
import type { IntentRecord } from "../../records/record.ts";
import { spaceNamed } from "../../records/spaces.ts";
import type { RuleFile, Rules, StageRules } from "../model/views.ts";
import { docOf, workspaceText } from "./documents.ts";

/** The rules of an intent's stages with their deliveries or, without one, of every stage of the method. */
export async function rulesOf(root: string, record?: IntentRecord): Promise<Rules> {
  const intent = record && (record.salvaged ?? record.intent);
  const stages = (intent ? stagesOf(intent) : compileSpace(root, spaceNamed(root)).stages).filter(
    ({ mode }) => mode !== "engine",
  );
  const present = intent && (await currentStateOf(root, intent, stages));
  const layers = new Map(stages.flatMap((stage) => stage.rules_in_context).map((layer) => [layer.path, layer]));
  return {
    files: await Promise.all([...layers.values()].map((layer) => ruleFileOf(root, layer))),
    stages: stages.map((stage) => ({
      slug: stage.slug,
      phase: stage.phase,
      layers: stage.rules_in_context.map(({ path }) => path),
      deliveries: record ? deliveriesOf(record, stage) : [],
      claims: intent && present ? claimsOf(intent, [stage], present).filter(({ rule_file }) => rule_file) : [],
    })),
    current: intent && stages.findLast(({ slug }) => progressOf(intent, slug).attempt > 0)?.slug,
  };
}

async function ruleFileOf(root: string, { path, scope }: RuleLayer): Promise<RuleFile> {
  try {
    const written = workspaceText(root, path);
    // A missing file is refused in the words that the stage would use.
    if (written === undefined) readBundle(root, [{ path, scope }]);
    const text = written && hasContent(written) ? written : "";
    const checks = await parseChecks(path, text);
    const sections = ruleSections(text)
      .filter(({ lines }) => hasContent(textOf(lines)))
      .map((section) => ({
        heading: section.heading,
        appliesTo: section.globs,
        checks: checksOf(section, checks).map((check) => ({
          text: describeCheck(check),
          digest: digestOfCheck(check),
        })),
      }));
    return { path, scope, ...sizeOf(withoutExamples(text)), sections, text: await docOf(path, text) };
  } catch (error) {
    return { path, scope, ...sizeOf(""), sections: [], text: { path, content: [], problem: problemOf(error) } };
  }
}

function deliveriesOf({ root, ref, entries }: IntentRecord, stage: Stage): StageRules["deliveries"] {
  const toConductor = entries.flatMap(({ at, event }) =>
    event.type === "RulesDelivered" && event.stage === stage.slug
      ? { at, bundle: event.bundle, to: "conductor" as const }
      : [],
  );
  if (toConductor.length === 0) return [];
  const toSubAgents = dispatchesOf(root, ref).flatMap(({ at, stage: slug, agent, bundle }) =>
    slug === stage.slug ? { at, bundle, agent, to: "sub-agent" as const } : [],
  );
  const now = attempt(() => rulesOfStage(root, stage)).value?.digest;
  return [...toConductor, ...toSubAgents]
    .map(({ bundle, ...delivery }) => ({ ...delivery, outdated: bundle !== now }))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
