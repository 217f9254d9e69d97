import { attempt } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import { buildIndex, type Index } from "../../core/text/rank.ts";
import { type Depth, FIELD_WEIGHTS, parseRecord } from "./record.ts";
import type { IndexedRecord, Shelf } from "./shelves.ts";
import { isInForce } from "./standing.ts";

type Wanted = IndexedRecord & { expected: boolean };

/** A file that cannot be read costs only itself. */
export function fillShelf(root: string, files: Wanted[], depth: Depth, averages?: Index["averages"]): Shelf {
  const entries: IndexedRecord[] = [];
  const documents = files.map(({ path, stamp, expected }) => {
    const text = attempt(() => readText(root, path, LIMITS.knowledgeFile));
    const parsed = text.problem ? undefined : parseRecord(path, text.value ?? "", expected, depth);
    entries.push({ path, stamp, record: parsed?.record, problem: text.problem });
    return parsed && isInForce(parsed.record.status) ? parsed.fields : {};
  });
  return { entries, index: buildIndex(documents, FIELD_WEIGHTS, averages) };
}
