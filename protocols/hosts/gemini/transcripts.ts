// Reads <user folder>/tmp/<project>/chats/session-*.jsonl. Sub-agents' transcripts, in folders below, are not read.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";
import { nearestLine, searchLines } from "../../../core/files/lines.ts";
import { peekFolder } from "../../../core/files/walk.ts";
import type { Reading, TranscriptFile, TranscriptRecord, Transcripts } from "../../../core/model/transcript.ts";
import { fieldsInJson } from "../hook-input.ts";
import { MaybeFields, MaybeText } from "../validators.ts";

const namesIn = (folder: string) => peekFolder(folder, ".").map(({ name }) => name);

/** The folder in which a project's sessions were started. */
const startOf = (project: string) => nearestLine(join(project, ".project_root"), "first", (line) => line || undefined);

const headerOf = (path: string) => nearestLine(path, "first", fieldsInJson);

function fileAt(path: string): TranscriptFile | undefined {
  // A file's name holds only the start of the id.
  const session = MaybeText.parse(headerOf(path)?.sessionId);
  const stats = session && statSync(path, { throwIfNoEntry: false });
  return stats ? { session, path, bytes: stats.size, modified: stats.mtimeMs } : undefined;
}

const momentOf = (path: string, id: unknown, time: unknown) => ({
  id: MaybeText.parse(id),
  at: Date.parse(MaybeText.parse(time) ?? "") || undefined,
  cwd: startOf(dirname(dirname(path))),
});

const spokenText = (content: unknown) =>
  [content]
    .flat()
    .flatMap(
      (part) =>
        MaybeText.parse(part) ??
        (MaybeFields.parse(part)?.thought ? [] : (MaybeText.parse(MaybeFields.parse(part)?.text) ?? [])),
    )
    .join("");

export const transcripts: Transcripts = {
  near(folders, own) {
    const store = own ? dirname(dirname(dirname(own))) : join(userFolder(), "tmp");
    const isNear = (start = "") => folders.some((folder) => `${start}${sep}`.startsWith(`${folder}${sep}`));
    return namesIn(store)
      .filter((project) => isNear(startOf(join(store, project))))
      .map((project) => join(store, project, "chats"))
      .flatMap((chats) =>
        namesIn(chats).flatMap((name) => (name.endsWith(".jsonl") && fileAt(join(chats, name))) || []),
      );
  },

  at: fileAt,

  read(path, { kind, from = 0, containing }) {
    // Keyed by id, since a message is written again when its tool calls end. Context from hooks cannot be told apart.
    const records = new Map<string, TranscriptRecord>();
    const needles = containing?.map((part) => JSON.stringify(part).slice(1, -1)) ?? ['"type":"gemini"'];
    const isWhole = (line: string) => fieldsInJson(line) !== undefined;
    const offset = searchLines(path, { from, needles, isWhole }, (line) => {
      const record = kind === "assistant" && line.includes('"type":"gemini"') ? fieldsInJson(line) : undefined;
      if (record?.type !== "gemini") return;
      const [message, said] = [String(record.id), spokenText(record.content)];
      if (containing?.some((part) => said.includes(part)) ?? true)
        records.set(message, { ...momentOf(path, message, record.timestamp), kind: "assistant", message, text: said });
    });
    return { records: [...records.values()], offset } as Reading<typeof kind>;
  },

  // The host writes a message before it starts the message's calls.
  holdsCall: () => true,

  first(path) {
    const header = headerOf(path);
    return header && momentOf(path, header.sessionId, header.startTime);
  },

  last: (path) =>
    nearestLine(path, "last", (line) => {
      const { id, timestamp } = fieldsInJson(line) ?? {};
      return timestamp ? momentOf(path, id, timestamp) : undefined;
    }),
};

/** Where the host keeps a person's settings, trusted folders and transcripts. */
export const userFolder = (): string => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");
