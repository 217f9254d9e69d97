// The team's session claims as this clone last fetched them. Hooks read only this, so none waits for the network.

import { statSync } from "node:fs";
import { join } from "node:path";
import { windowOf } from "../../../core/config.ts";
import { readJson } from "../../../core/files/read.ts";
import { packageRoot } from "../../../core/files/root.ts";
import { writeFile, writeIfChanged } from "../../../core/files/write.ts";
import { LOCAL } from "../../../core/layout.ts";
import { cloneHomeOf } from "../peers/roster.ts";
import type { Peer, Survey } from "../peers/survey.ts";
import { Claims, ExchangeOutcome, type SessionClaim } from "../validators.ts";

/** The distance counts both ways, because a claim dated far in the future would otherwise never expire. */
export const isLive = ({ time }: SessionClaim, windowMs: number): boolean =>
  Math.abs(Date.now() - Date.parse(time)) <= windowMs;

// The team's claims as this clone last fetched them. Hooks read only this, so none waits for the network.

const CLAIMS = `${LOCAL}/claims/teammates.json`;
const OUTCOME = `${LOCAL}/claims/outcome.json`;
const ATTEMPT = `${LOCAL}/claims/attempt`;
const BETWEEN_EXCHANGES_MS = 2 * 60_000;

const modifiedOf = (root: string, path: string) =>
  statSync(join(cloneHomeOf(root), path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Changes whenever an exchange brings something new. */
export const claimsVersion = (root: string): number => modifiedOf(root, CLAIMS);

export const storeClaims = (root: string, claims: Record<string, SessionClaim>): void =>
  writeIfChanged(cloneHomeOf(root), CLAIMS, JSON.stringify(claims));

export const lastOutcome = (root: string): ExchangeOutcome | undefined =>
  readJson(cloneHomeOf(root), OUTCOME, ExchangeOutcome);

export const storeOutcome = (root: string, failure?: string): void =>
  writeFile(cloneHomeOf(root), OUTCOME, JSON.stringify({ at: Date.now(), failure }));

export function teammatesOf(survey: Survey): Peer[] {
  if (!survey.config.share) return [];
  return Object.entries(readJson(cloneHomeOf(survey.root), CLAIMS, Claims) ?? {})
    .filter(([, claim]) => isLive(claim, windowOf(survey.config)))
    .map(([id, { purpose, branch, author, time }]) => ({
      id,
      lastActive: Date.parse(time),
      purpose,
      source: "claim",
      tokens: survey.tokensOf(purpose),
      branch: branch ?? undefined,
      author,
      state: "unknown",
    }));
}

/** Starts `aidlc claims sync` as a detached process. */
export async function exchangeInBackground(root: string, { atOnce }: { atOnce: boolean }): Promise<void> {
  if (!atOnce && Math.abs(Date.now() - modifiedOf(root, ATTEMPT)) < BETWEEN_EXCHANGES_MS) return;
  writeFile(cloneHomeOf(root), ATTEMPT, "");
  const { spawn } = await import("node:child_process");
  const args = [join(packageRoot(), "bin/aidlc"), "claims", "sync"];
  spawn(process.execPath, args, { cwd: root, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", ({ message }) => storeOutcome(root, message))
    .unref();
}
