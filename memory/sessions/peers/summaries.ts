// What each transcript says of its session. Only what the host has added since the last look is read.
import * as z from "zod/mini";
import { shortNameOf } from "../../../core/digest.ts";
import { Cache } from "../../../core/files/cache.ts";
import { KIB } from "../../../core/limits.ts";
import type { SessionsConfig } from "../../../core/model/config/sessions.ts";
import type { TranscriptFile, Transcripts } from "../../../core/model/transcript.ts";
import { declarationIn, type Markers, markersOf } from "../purpose/declaration.ts";
import { tokensOf } from "../purpose/similarity.ts";

/** Raise it when declarations or tokens are found in another way. */
const FORMAT = 2;
/** At most prompts only one transcript has grown, and reading that little again is cheaper than a write. */
const WORTH_SAVING = 256 * KIB;
const OPENING_A_FILE = 100 * KIB;

export interface Summary {
  bytes: number;
  modified: number;
  offset: number;
  /** The id of the first record, which a fork shares with its parent. */
  origin?: string;
  startedIn?: string;
  cwd?: string;
  branch?: string;
  lastActive: number;
  purpose?: string;
  tokens: string[];
}

// Only this file writes it, and atomically. Checking every field of every entry would cost a prompt several milliseconds.
const Stored = z.custom<Record<string, Summary>>((stored) =>
  Object.values(stored as object).every((entry) => Array.isArray(entry.tokens)),
);

export class Summaries {
  readonly markers: Markers;
  private readonly cache: Cache<Record<string, Summary>>;
  private readonly key: string;
  private readonly known: Record<string, Summary>;
  /** What it would cost the next process to learn the same again, in bytes read. */
  private unsaved = 0;

  constructor(
    root: string,
    private readonly transcripts: Transcripts,
    private readonly config: SessionsConfig,
  ) {
    this.markers = markersOf(config.markers);
    this.cache = new Cache(root, "purposes", Stored);
    this.key = shortNameOf([FORMAT, config.markers, config.ignore_words]);
    this.known = this.cache.get(this.key) ?? {};
  }

  of(file: TranscriptFile): Summary {
    const known = this.known[file.path];
    if (known?.bytes === file.bytes && known.modified === file.modified) return known;
    const summary = this.readOn(file, known);
    this.known[file.path] = summary;
    this.unsaved += OPENING_A_FILE + Math.abs(summary.offset - (known?.offset ?? 0));
    return summary;
  }

  /** Keeps those of transcripts that were written to after `since`. */
  save(since: number): void {
    if (this.unsaved < WORTH_SAVING) return;
    this.cache.put(
      this.key,
      Object.fromEntries(Object.entries(this.known).filter(([, { modified }]) => modified >= since)),
    );
    this.unsaved = 0;
  }

  private readOn({ path, bytes, modified }: TranscriptFile, known: Summary | undefined): Summary {
    const { transcripts, markers } = this;
    const [first, last] = [transcripts.first(path), transcripts.last(path)];
    const before = known && known.origin === first?.id && known.bytes < bytes ? known : undefined;
    const query = { kind: "assistant", from: before?.offset, containing: markers.needles } as const;
    const { records, offset } = transcripts.read(path, query);
    const purpose = records.flatMap(({ text }) => declarationIn(text, markers) ?? []).at(-1) ?? before?.purpose;
    const isAsBefore = before && before.purpose === purpose;
    return {
      bytes,
      modified,
      offset,
      origin: first?.id,
      startedIn: first?.cwd,
      cwd: last?.cwd,
      branch: last?.branch,
      // A copy or a backup makes a file look new, and so does the host's bookkeeping.
      lastActive: Math.min(last?.at ?? modified, modified),
      purpose,
      tokens: isAsBefore ? before.tokens : purpose ? tokensOf(purpose, this.config.ignore_words) : [],
    };
  }
}
