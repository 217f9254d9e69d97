// Keeps an intent's units in step with the documents that they come from.

import { digestOf, sha256 } from "../../core/digest.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { readBytes } from "../../core/files/read.ts";
import { buildId } from "../../core/files/shipped.ts";
import { outputsOf, UNITS_STAGE } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { memoize } from "../../core/memoize.ts";
import { decodeUtf16 } from "../../core/text/encoding.ts";
import { Cuts, type Readers, type Source } from "../../core/units/cuts.ts";
import type { Slices } from "../../core/units/slices.ts";
import { sourceStages } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

const sourcesOf = ({ intent, documents }: Pick<IntentRecord, "intent" | "documents">) =>
  sourceStages(intent)
    .flatMap((stage) => outputsOf(intent.ref, stage))
    .map((path) => ({ path, digest: documents(path) ?? "" }));

/** Cuts the current documents into units, once for each record. A faulty `units:` block is refused with its line. */
export const slicesOf = memoize((record: IntentRecord) => readSlices(record), new WeakMap());

/** `texts` replaces what is on disk at those paths. */
export async function readSlices(
  record: Pick<IntentRecord, "root" | "intent">,
  texts?: ReadonlyMap<string, string>,
): Promise<Slices> {
  const { Slices } = await import("../../core/units/slices.ts");
  return new Slices(readSources(record, texts));
}

function readSources(
  { root, intent }: Pick<IntentRecord, "root" | "intent">,
  texts?: ReadonlyMap<string, string>,
): Source[] {
  const stages = sourceStages(intent);
  const cut = stages.findIndex(({ slug }) => slug === UNITS_STAGE);
  const textOf = (path: string) => {
    const bytes = readBytes(root, path, LIMITS.document);
    return (bytes && decodeUtf16(bytes)) ?? new TextDecoder().decode(bytes);
  };
  return stages.flatMap((stage, index) =>
    outputsOf(intent.ref, stage).map((path) => ({
      path,
      text: texts?.get(path) ?? textOf(path),
      written: index < cut ? "before" : index === cut ? "with" : "after",
    })),
  );
}

/** Only the top-level shape is checked, since the value has an item for each line of the documents. */
const Kept = guard<Readers & { digest: string }>((value) => {
  const { dependencies, audiences } = Object(value);
  return Array.isArray(dependencies) && Array.isArray(audiences);
});

/** Cached on disk, because every step of every unit needs it and the documents seldom change in between. */
export const cutsOf = memoize(readCuts, new WeakMap());

async function readCuts(record: IntentRecord): Promise<Cuts> {
  const sources = readSources(record);
  const digest = digestOf([buildId(), sources.map(({ text, ...rest }) => [rest, sha256(text)])]);
  const [cache, key] = [new Cache(record.root, "cuts", Kept), digestOf(record.ref)];
  const kept = cache.get(key);
  if (kept?.digest === digest) return new Cuts(sources, kept);
  const { Slices } = await import("../../core/units/slices.ts");
  return new Cuts(sources, cache.put(key, { digest, ...new Slices(sources).readers }));
}

/** Logs the units afresh if one of their documents has changed, and says whether it did. */
export async function planUnits(record: IntentRecord): Promise<boolean> {
  const sources = sourcesOf(record);
  if (sources.length === 0) return false;
  const known = record.intent.units?.sources;
  if (JSON.stringify(known) === JSON.stringify(sources)) return false;
  await record.commit({ type: "PlanUnits", sources, units: (await slicesOf(record)).units });
  return true;
}

/** The units that the documents define, for an intent that has no log yet. */
export async function unitsAsWritten(record: Pick<IntentRecord, "root" | "intent" | "documents">) {
  const sources = sourcesOf(record);
  return sources.length > 0 ? { sources, units: (await readSlices(record)).units } : undefined;
}
