import { attempt } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Index } from "../../core/model/knowledge.ts";
import { buildIndex } from "../../core/text/rank.ts";
import type { IndexedRecord, Segment } from "./index-cache.ts";
import { isInForce } from "./live.ts";
import { type Depth, FIELD_WEIGHTS, parseRecord } from "./record.ts";

type FileToIndex = IndexedRecord & { expected: boolean };

/** Parses and indexes the files. An unreadable file is noted as a problem, and the others are still read. */
export function buildSegment(root: string, files: FileToIndex[], depth: Depth, averages?: Index["averages"]): Segment {
  const entries: IndexedRecord[] = [];
  const documents = files.map(({ path, stamp, expected }) => {
    const text = attempt(() => readText(root, path, LIMITS.knowledgeFile));
    const parsed = text.problem ? undefined : parseRecord(path, text.value ?? "", expected, depth);
    entries.push({ path, stamp, record: parsed?.record, problem: text.problem });
    return parsed && isInForce(parsed.record.status) ? parsed.fields : {};
  });
  return { entries, index: buildIndex(documents, FIELD_WEIGHTS, averages) };
}
