import { type Chain, extendChain, type LogEntry, parseChain, parseLines } from "../chain.ts";
import { digestOf, sha256 } from "../digest.ts";
import { LOCAL } from "../layout.ts";
import { KIB } from "../limits.ts";
import { withoutBom } from "../text/encoding.ts";
import type { Validator } from "../validator.ts";
import { Cursor } from "../validators.ts";
import { withLock } from "./lock.ts";
import { listFolder, readBytes, readJson } from "./read.ts";
import { commitOf } from "./refs.ts";
import { repositoryOf } from "./root.ts";
import { randomHex } from "./secrets.ts";
import { appendDurably, flushFolder, writeFile } from "./write.ts";

/** Past this, `add` starts a new file, so that whoever follows the log has only a small one to read again. */
const FULL_FILE = 64 * KIB;

export interface LogFile {
  file: string;
  text: string;
}

/** A point in a log: its newest entry, and how much of each file leads up to that. */
export interface Mark<Event> {
  head: LogEntry<Event>;
  files: { file: string; length: number; digest: string }[];
}

/** An append-only log in one folder, which branches and clones can merge with plain git. */
export class Log<Event extends object> {
  private lastRead?: { files: LogFile[]; chain: Chain<Event>; whole?: Chain<Event> };

  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly schema: Validator<Event>,
    private readonly since?: Mark<Event>,
  ) {}

  files(): string[] {
    return listFolder(this.root, this.folder)
      .filter(({ name }) => name.endsWith(".jsonl"))
      .map(({ name }) => `${this.folder}/${name}`);
  }

  /** From `since` on, if all that it marks is as it was and the rest follows from it. Otherwise the whole. */
  read(): Chain<Event> {
    const files = this.files().map((file) => ({ file, text: this.textOf(file) }));
    const last = this.lastRead;
    const isSame = last?.files.length === files.length && files.every(({ text }, at) => text === last.files[at]?.text);
    if (last && isSame) return last.chain;
    this.lastRead = { files, chain: this.resumed(files) ?? parseChain(files, this.schema) };
    return this.lastRead.chain;
  }

  /** The files as they were last read. */
  get texts(): readonly LogFile[] {
    return this.lastRead?.files ?? [];
  }

  readWhole(): Chain<Event> {
    const chain = this.read();
    if (!this.since || !this.lastRead || chain.entries[0] !== this.since.head) return chain;
    this.lastRead.whole ??= parseChain(this.lastRead.files, this.schema);
    return this.lastRead.whole;
  }

  /** Marks what was last read, unless that is damaged, torn or ends in several branches. */
  mark(): Mark<Event> | undefined {
    const { files = [], chain } = this.lastRead ?? {};
    const succeeded = new Set(chain?.entries.flatMap(({ prev }) => prev));
    const [head, rival] = chain?.entries.filter(({ hash }) => !succeeded.has(hash)) ?? [];
    if (!head || rival || chain?.damage || files.some(({ text }) => !text.endsWith("\n"))) return undefined;
    return { head, files: files.map(({ file, text }) => ({ file, length: text.length, digest: sha256(text) })) };
  }

  private resumed(files: LogFile[]): Chain<Event> | undefined {
    if (!this.since) return undefined;
    const rest = new Map(files.map(({ file, text }) => [file, text]));
    for (const { file, length, digest } of this.since.files) {
      const text = rest.get(file) ?? "";
      if (sha256(text.slice(0, length)) !== digest) return undefined;
      rest.set(file, text.slice(length));
    }
    const chain = parseChain(
      [...rest].map(([file, text]) => ({ file, text })),
      this.schema,
      this.since.head,
    );
    return chain.damage ? undefined : chain;
  }

  /** For events that stand alone: a damaged line costs only itself. */
  readFile(file: string) {
    return parseLines(file, this.textOf(file), this.schema);
  }

  /** Appends what `decide` makes of the log as it is, with no other writer in between. */
  append(decide: (chain: Chain<Event>) => readonly Event[]): Promise<void> {
    return this.write((at) => {
      const chain = this.read();
      const name = String((chain.entries.at(-1)?.seq ?? 0) + 1).padStart(4, "0");
      const most = chain.damage ? 0 : Number.POSITIVE_INFINITY;
      return { lines: extendChain(chain.entries, decide(chain), at), name, most };
    });
  }

  /** Appends events that stand alone. It reads none, so it costs the same however long the log is. */
  add(events: readonly Event[]): Promise<void> {
    return this.write((at) => ({ lines: extendChain([], events, at), name: at.slice(0, 10), most: FULL_FILE }));
  }

  /** The lines go after this checkout's last ones if that file holds under `most` bytes, else in a new one. */
  private async write(compose: (at: string) => { lines: string; name: string; most: number }): Promise<void> {
    const repository = repositoryOf(this.root);
    const head = (repository && (await commitOf(repository, "HEAD"))) ?? "";
    const key = digestOf(this.folder, 16);
    withLock(this.root, `log-${key}`, () => {
      const { lines, name, most } = compose(new Date().toISOString());
      if (!lines) return;
      const cursorFile = `${LOCAL}/cursors/${key}.json`;
      const cursor = readJson(this.root, cursorFile, Cursor);
      // Once `HEAD` has moved the file may be in a commit, and a committed log must never change.
      const goesOn =
        cursor?.head === head && cursor.bytes < most && readBytes(this.root, cursor.file)?.length === cursor.bytes;
      const { file, bytes } = goesOn ? cursor : { file: `${this.folder}/${name}-${randomHex(8)}.jsonl`, bytes: 0 };
      // The cursor goes first: if the append then fails, the sizes disagree and the next one starts a new file.
      writeFile(this.root, cursorFile, JSON.stringify({ file, head, bytes: bytes + Buffer.byteLength(lines) }));
      if (goesOn) return appendDurably(this.root, file, lines);
      // Whole or not at all: an intent must not start without the question that was written with it.
      writeFile(this.root, file, lines);
      flushFolder(this.root, this.folder);
    });
  }

  textOf(file: string): string {
    return withoutBom(readBytes(this.root, file)?.toString() ?? "");
  }
}
