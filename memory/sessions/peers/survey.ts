import { type SessionsConfig, windowOf } from "../../../core/model/config/sessions.ts";
import type { TranscriptFile, Transcripts } from "../../../core/model/transcript.ts";
import { checkoutHolding, checkoutsOf } from "../checkouts.ts";
import { tokensOf } from "../purpose/similarity.ts";
import { readSession } from "../store.ts";
import type { Peer } from "./peer.ts";
import { type RosterEntry, readRoster } from "./roster.ts";
import { Summaries, type Summary } from "./summaries.ts";

/** A host may write its last records just after it has said that the session ends. */
const LAST_WORDS_MS = 10_000;

/** One look at the sessions of a clone: those that left a transcript, and those that used aidlc. */
export class Survey {
  readonly summaries: Summaries;
  /** The top of this working tree. */
  readonly worktree: string;
  private readonly checkouts: string[];
  readonly roster: Map<string, RosterEntry>;
  /** The start of the window. */
  readonly since: number;

  constructor(
    readonly root: string,
    private readonly transcripts: Transcripts,
    readonly config: SessionsConfig,
    /** The calling session's transcript, where it is known. */
    private readonly own?: string,
  ) {
    this.summaries = new Summaries(root, transcripts, config);
    this.checkouts = checkoutsOf(root);
    this.worktree = this.checkouts[0] ?? root;
    this.roster = new Map(readRoster(root).map((entry) => [entry.id, entry]));
    this.since = Date.now() - windowOf(config);
  }

  /** The calling session, and how far its transcript has been read. */
  self(id: string): Peer & { offset: number } {
    const transcript = this.own ?? this.roster.get(id)?.transcript;
    const file = transcript
      ? this.transcripts.at(transcript)
      : this.transcripts.near(this.checkouts).find(({ session }) => session === id);
    const summary = file && this.summaries.of(file);
    return Object.assign(this.peerOf(id, summary), { offset: summary?.offset ?? 0 });
  }

  /** The sessions that were active after `since`, the latest first. */
  all(since = this.since): Peer[] {
    const files = new Map<string, TranscriptFile>();
    for (const file of this.transcripts.near(this.checkouts, this.own)) {
      if (file.modified >= (files.get(file.session)?.modified ?? 0)) files.set(file.session, file);
    }
    const ids = new Set([...files.keys(), ...this.roster.keys()]);
    const peers = [...ids].flatMap((id) => {
      const entry = this.roster.get(id);
      if (!files.has(id) && (entry?.ended ?? since) < since) return [];
      const file = files.get(id) ?? (entry?.transcript ? this.transcripts.at(entry.transcript) : undefined);
      if (file && Math.max(file.modified, entry?.at ?? 0) < since) return [];
      const summary = file && this.summaries.of(file);
      const isOurs = entry || checkoutHolding(this.checkouts, summary?.startedIn ?? "");
      return isOurs && (summary || entry?.intent) ? this.peerOf(id, summary) : [];
    });
    return peers.filter(({ lastActive }) => lastActive >= since).sort((a, b) => b.lastActive - a.lastActive);
  }

  afresh(): Survey {
    return new Survey(this.root, this.transcripts, this.config, this.own);
  }

  save(): void {
    this.summaries.save(this.since);
  }

  tokensOf(purpose: string): string[] {
    return tokensOf(purpose, this.config.ignore_words);
  }

  private peerOf(id: string, summary: Summary | undefined): Peer {
    const entry = this.roster.get(id);
    const lastActive = summary?.lastActive ?? (entry ? readSession(entry.root, id).lastActive || entry.at : 0);
    const hasEnded = entry?.ended !== undefined && lastActive <= entry.ended + LAST_WORDS_MS;
    const request = entry?.intent?.request;
    let tokens = summary?.purpose ? summary.tokens : undefined;
    const tokensOfRequest = () => (request ? this.tokensOf(request) : []);
    return {
      id,
      lastActive,
      purpose: summary?.purpose ?? request,
      source: summary?.purpose ? "declaration" : request ? "request" : undefined,
      // A session that is alone is compared with none, and need not load the word lists.
      get tokens() {
        tokens ??= tokensOfRequest();
        return tokens;
      },
      intent: entry?.intent?.id,
      branch: summary?.branch ?? entry?.branch,
      worktree: checkoutHolding(this.checkouts, summary?.cwd ?? entry?.root ?? "") ?? entry?.root,
      state: hasEnded ? "ended" : entry && entry.ended === undefined ? "open" : "unknown",
      started: entry?.started,
      origin: summary?.origin,
    };
  }
}
