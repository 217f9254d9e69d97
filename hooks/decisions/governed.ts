// Before an edit: quotes the decisions that govern the file, or refuses the edit until their records have been read.
import { attempt } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import type { HookReply } from "../../core/model/hook.ts";
import { listSome } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { noteActivity } from "../../memory/decisions/activity.ts";
import { configOrDefault, type DecisionRecord, loadCatalogue } from "../../memory/decisions/catalogue.ts";
import { nameOf, sanitize } from "../../memory/decisions/quote.ts";
import { decisionBlocks, readOutline } from "../../memory/decisions/record.ts";
import { governing, noticeKey } from "../../memory/decisions/watchlist.ts";
import type { HookContext } from "../context.ts";
import { refuse } from "../notices.ts";

const BYTES_EACH = 1500;
const BYTES_IN_ALL = 4500;
/** Further records are shown at the next edit. */
const MOST_RECORDS = 10;

/** `unread` gives, for each record's path, a file that it governs. */
export async function presentRecords(context: HookContext, unread: Map<string, string>): Promise<HookReply> {
  const { root, sessionId } = context;
  const config = await configOrDefault(root);
  if (config.before_edit === "off") return {};
  // The watchlist may be older than an edit to a record.
  const { live, watchlist } = await loadCatalogue(root, { config, depth: "summary" });
  const governed: { record: DecisionRecord; file: string }[] = [];
  for (const [path, file] of [...unread].slice(0, MOST_RECORDS)) {
    const record = live.find((each) => each.path === path);
    if (record && (await governing(watchlist, file)).includes(path)) governed.push({ record, file: sanitize(file) });
  }
  const [first] = governed;
  if (!first) return {};
  noteActivity(
    root,
    governed.map(({ record }) => ({ session: sessionId, kind: "suggested", path: record.path })),
  );

  if (config.before_edit === "demand") {
    return refuse({
      message: `${first.file} is governed by ${listSome(
        governed.map(({ record }) => nameOf(record)),
        3,
      )}, which this project wants read before an edit.`,
      fix: `Read ${governed.map(({ record }) => sanitize(record.path)).join(", ")}, then make the edit again.`,
    });
  }
  const budget = Math.min(BYTES_EACH, BYTES_IN_ALL / governed.length);
  return {
    notices: governed.map(({ record, file }) => ({
      key: noticeKey(record.path, "text"),
      text: `aidlc: ${file} is governed by ${nameOf(record)} (${sanitize(record.path)}). Check your edit against its decision, quoted here:\n${decisionText(root, record, budget)}`,
    })),
  };
}

function decisionText(root: string, { path, decision }: DecisionRecord, budget: number): string {
  const text = attempt(() => readText(root, path, LIMITS.knowledgeFile));
  const blocks = text.problem ? [decision] : decisionBlocks(readOutline(path, text.value ?? ""), 100);
  const lines = blocks.map((block) => `> ${sanitize(block, budget - 20)}`);
  const fitting = itemsWithin(lines, budget);
  return [...fitting, ...(fitting.length < blocks.length ? ["The record says more."] : [])].join("\n");
}
