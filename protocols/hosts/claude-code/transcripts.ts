// Finds and reads Claude Code's transcripts.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { orNothing } from "../../../core/errors.ts";
import { nearestLine, searchLines } from "../../../core/files/lines.ts";
import { MIB } from "../../../core/limits.ts";
import type { Moment, Reading, TranscriptFile, TranscriptRecord, Transcripts } from "../../../core/model/transcript.ts";
import { type Fields, fieldsOf, jsonIn } from "../../../core/text/json.ts";

/** The host cuts a longer folder name here, and adds a hash. */
const LONGEST_SLUG = 200;
const SUFFIX = ".jsonl";

const slugOf = (folder: string) => folder.replace(/[^A-Za-z0-9]/g, "-").slice(0, LONGEST_SLUG);

function storeFolder(): string | undefined {
  const { CLAUDE_CONFIG_DIR, HOME, USERPROFILE } = process.env;
  const home = process.platform === "win32" ? USERPROFILE : HOME;
  const config = CLAUDE_CONFIG_DIR || (home && join(home, ".claude"));
  return config && join(config, "projects");
}

const namesIn = (folder: string) => orNothing(() => readdirSync(folder)) ?? [];

function fileAt(path: string, name = basename(path)): TranscriptFile | undefined {
  const stats = orNothing(() => statSync(path, { throwIfNoEntry: false }));
  return stats && { session: name.slice(0, -SUFFIX.length), path, bytes: stats.size, modified: stats.mtimeMs };
}

const transcriptsIn = (folder: string): TranscriptFile[] =>
  namesIn(folder)
    // Older versions kept sub-agents' transcripts beside the sessions'.
    .filter((name) => name.endsWith(SUFFIX) && !name.startsWith("agent-"))
    .flatMap((name) => fileAt(`${folder}${sep}${name}`, name) ?? []);

/** The ways in which a JSON line may spell a text. */
function spellingsOf(text: string): string[] {
  const plain = JSON.stringify(text).slice(1, -1);
  const escaped = plain.replace(/[^ -~]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return escaped === plain ? [plain] : [plain, escaped];
}

export const transcripts: Transcripts = {
  near(folders, own) {
    const store = own ? dirname(dirname(own)) : storeFolder();
    if (!store) return [];
    const slugs = folders.map(slugOf);
    return namesIn(store)
      .filter((name) => slugs.some((slug) => name === slug || name.startsWith(`${slug}-`)))
      .flatMap((name) => transcriptsIn(join(store, name)));
  },

  at: (path) => fileAt(path),

  read(path, { kind, from = 0, containing }) {
    const records: TranscriptRecord[] = [];
    const needles = containing?.flatMap(spellingsOf) ?? [NEEDLES[kind]];
    const offset = searchLines(path, { from, needles, isWhole: isWholeLine }, (line) => {
      const record = line.includes(NEEDLES[kind]) ? recordIn(line) : undefined;
      if (record?.kind === kind && (containing?.some((part) => record.text.includes(part)) ?? true))
        records.push(record);
    });
    return { records, offset } as Reading<typeof kind>;
  },

  holdsCall(path, callId) {
    let isHeld = false;
    const from = Math.max(0, (fileAt(path)?.bytes ?? 0) - MIB);
    // The host notes that a call has started long before it writes the message.
    searchLines(path, { from, needles: [callId], isWhole: isWholeLine }, (line) => {
      isHeld ||= recordIn(line)?.kind === "assistant";
    });
    return isHeld;
  },

  first: (path) => nearestLine(path, "first", momentIn),
  last: (path) => nearestLine(path, "last", momentIn),
};

// Lines are checked by hand and not by a schema, because a long session has a hundred thousand and hooks read them.

/** What a line must hold to be worth parsing. Inside a message's text these quotes would be escaped. */
const NEEDLES: Record<TranscriptRecord["kind"], string> = {
  assistant: '"assistant"',
  "hook-context": '"hook_additional_context"',
};

const textOf = (value: unknown) => (typeof value === "string" && value ? value : undefined);

function parse(line: string): Fields | undefined {
  const value = jsonIn(line.trim());
  return value === undefined ? undefined : fieldsOf(value);
}

/** Whether the host has finished writing the line. A cut-off JSON object never parses. */
const isWholeLine = (line: string): boolean => line.endsWith("}") && parse(line) !== undefined;

const momentOf = (fields: Fields): Moment => ({
  id: textOf(fields.uuid),
  at: Date.parse(textOf(fields.timestamp) ?? "") || undefined,
  cwd: textOf(fields.cwd),
  branch: fields.gitBranch === "HEAD" ? undefined : textOf(fields.gitBranch),
});

/** Only conversation records name their folder. The others are bookkeeping, which goes on while nobody works. */
export function momentIn(line: string): Moment | undefined {
  const fields = line.includes('"cwd"') ? parse(line) : undefined;
  return fields && textOf(fields.cwd) ? momentOf(fields) : undefined;
}

export function recordIn(line: string): TranscriptRecord | undefined {
  const fields = parse(line);
  if (!fields || fields.isSidechain === true) return undefined;
  const { id, model, content } = fieldsOf(fields.message);
  // The host files its own error messages as the assistant's, from the model "<synthetic>".
  if (fields.type === "assistant" && model !== "<synthetic>") {
    const message = textOf(id) ?? textOf(fields.uuid) ?? "";
    return { ...momentOf(fields), kind: "assistant", message, text: spokenText(content) };
  }
  const attachment = fieldsOf(fields.attachment);
  if (attachment.type !== "hook_additional_context") return undefined;
  return { ...momentOf(fields), kind: "hook-context", text: spokenText(attachment.content) };
}

/** The text of a message, without thinking and tool calls. */
const spokenText = (content: unknown): string =>
  [content]
    .flat()
    .flatMap((block) => textOf(fieldsOf(block).type === "text" ? fieldsOf(block).text : block) ?? [])
    .join("\n");
