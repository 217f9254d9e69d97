// Puts the gaps to a person: as part of a gate, or by themselves where a phase ends without one.
import type { FilePatch } from "../../core/changes/patch.ts";
import { digestOf } from "../../core/digest.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { intentLanguage, wording } from "../../core/language/language.ts";
import { LOCAL, stageDir } from "../../core/layout.ts";
import type { TraceNote } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { mentionsInTest } from "../../core/trace/ids.ts";
import type { Gap, Trace } from "../../core/trace/trace.ts";
import { type Intent, progressOf, stagesBefore, stagesOf, stagesUnderGate } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "../records/record.ts";
import { noteOf } from "./tests.ts";
import { traceOf, traceWithTests } from "./trace.ts";
import { describeGaps, describeWithoutIds } from "./wording.ts";

const MOST_NAMED = 12;

const WORDS = wording(
  {
    atGate: "Approving accepts these gaps. To have any fixed, name it in a request for changes.",
    whole: (file: string) => `All of them: ${file}`,
  },
  {
    atGate: "承認すると、これらの抜けを受け入れたことになります。直すものは、変更の依頼で指定してください。",
    whole: (file) => `全件: ${file}`,
  },
);

/** Not those of later stages: a requirement added in mid-flight is not dropped by work that has yet to hear of it. */
function openGaps({ gaps }: Trace, upTo: readonly Stage[]): Gap[] {
  const slugs = new Set(upTo.map(({ slug }) => slug));
  return gaps.filter(({ accepted, stage = "" }) => !accepted && slugs.has(stage));
}

/** What does not fit a question goes in a file, since a person accepts all of it. */
function listed(root: string, intent: Intent, gaps: readonly Gap[]): string[] {
  const language = intentLanguage(intent);
  const [some, all] = [describeGaps(gaps, language, MOST_NAMED), describeGaps(gaps, language, gaps.length)];
  if (some.join() === all.join()) return some;
  const file = `${LOCAL}/texts/gaps-${digestOf(all, 8)}.txt`;
  writeIfChanged(root, file, `${all.join("\n")}\n`);
  return [...some, WORDS[language].whole(file)];
}

export async function traceAtGate(
  record: IntentRecord,
  stage: Stage,
  patches: readonly FilePatch[] | undefined,
): Promise<{ note?: TraceNote; lines: string[] }> {
  const { root, intent } = record;
  // One unit's gate is about that unit: the whole is traced once all of them are built.
  const isAhead = ({ slug, unit }: Stage) => unit && !["done", "waiting"].includes(progressOf(intent, slug).status);
  if (stage.unit && stagesOf(intent).some(isAhead)) return { lines: [] };
  const { trace, tests } = await traceWithTests(record, patches);
  const gaps = openGaps(trace, [...stagesBefore(intent, stage), stage]);
  const citing = tests.filter(({ text }) => mentionsInTest(text).length > 0);
  const shown = stagesUnderGate(intent, stage);
  const withoutIds = trace.without_ids.filter((path) =>
    shown.some((each) => path.startsWith(`${stageDir(intent.ref, each)}/`)),
  );
  const language = intentLanguage(intent);
  return {
    note: gaps.length + citing.length > 0 ? { gaps: gaps.map(({ key }) => key), tests: noteOf(citing) } : undefined,
    lines: [
      ...(gaps.length > 0 ? [...listed(root, intent, gaps), WORDS[language].atGate] : []),
      ...describeWithoutIds(withoutIds, language),
    ],
  };
}

/** Before `next` opens a phase. Gives whether there is anything to ask. */
export async function proposeGaps(record: IntentRecord, next: Stage): Promise<boolean> {
  const { root, intent } = record;
  const before = stagesBefore(intent, next);
  const gaps = openGaps(await traceOf(record), before);
  const first = before.find(({ slug }) => gaps.some(({ stage }) => stage === slug));
  if (!first) return false;
  const proposal = { stage: first.slug, gaps: gaps.map(({ key }) => key), lines: listed(root, intent, gaps) };
  await record.commit({ type: "Propose", proposal: { topic: "trace", ...proposal } });
  return true;
}
