// Which of the intent's own documents and texts a stage or its reviewer is given.

import { sha256 } from "../../core/digest.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL, memoryDir, outputsOf, questionsFile } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { Stage } from "../../core/model/graph.ts";
import { clip, itemsWithin, textBytes } from "../../core/text/wire.ts";
import { filesLeftFor } from "../../core/workflow/imported.ts";
import { graphStageOf, type Intent, stagesBefore } from "../../core/workflow/intent.ts";
import { isFedBy } from "../../core/workflow/steps.ts";
import { stagesInView } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";
import { unmasked } from "../records/unmasked.ts";

/** The documents that a stage declares or, if none, all earlier ones. If they do not all fit, the latest stay. */
export async function inputsOf(record: IntentRecord, stage: Stage): Promise<string[]> {
  const { intent, documents } = record;
  const own = graphStageOf(intent, stage);
  // A unit also reads what its dependencies wrote in this same stage, which describes what they offer.
  const feeds = (earlier: Stage) => earlier === own || isFedBy(own, earlier);
  const rankOf = ({ unit }: Stage) => (unit === undefined ? 1 : unit === stage.unit ? 2 : 0);
  const earlier = stagesInView(intent, stage).filter((each) => feeds(graphStageOf(intent, each)));
  const paths = earlier.toSorted((a, b) => rankOf(a) - rankOf(b)).flatMap((each) => outputsOf(intent.ref, each));
  const templates = stage.outputs.map((name) => `${memoryDir(intent.ref.space)}/templates/${name}`);
  const left = new Set(earlier.flatMap((each) => filesLeftFor(intent, each)));
  const fitting = itemsWithin(
    [...left, ...paths, ...templates, ...filesLeftFor(intent, stage), questionsFile(intent.ref)].reverse(),
    4 * KIB,
  )
    .filter((path) => documents(path) !== undefined)
    .reverse();
  return stage.unit ? (await import("../units/context.ts")).sliced(record, stage.unit, fitting) : fitting;
}

export function missingInputs(intent: Intent, stage: Stage): string[] {
  const produced = stagesBefore(intent, stage).flatMap(({ outputs }) => outputs);
  return (stage.inputs ?? []).filter((name) => !produced.includes(name));
}

/** What the person said and, apart from that, what the tickets say. */
export async function requestOf(record: IntentRecord): Promise<{ request: string; ticket?: string }> {
  const { request, tickets } = record.intent;
  const ticket = tickets && (await import("./tickets.ts")).ticketOf(record);
  return { request: inlineOrByPath(record, tickets?.request ?? request), ticket };
}

const INLINE_BYTES = 1500;

/** A request or a note as it was typed. A long one goes by path, or a pasted log would be paid for at every stage. */
export function inlineOrByPath({ root, ref }: IntentRecord, logged: string): string {
  const text = unmasked(root, ref, logged);
  if (textBytes(text) <= INLINE_BYTES) return text;
  const path = `${LOCAL}/texts/${sha256(text).slice(0, 12)}.txt`;
  writeIfChanged(root, path, text);
  return `${clip(text, INLINE_BYTES)} (the whole text is in ${path})`;
}
