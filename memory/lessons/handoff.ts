// What one session leaves for the next. It is private to this checkout.
import { listFolder, readJson } from "../../core/files/read.ts";
import { targetOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { Handoff } from "./validators.ts";

const FOLDER = `${LOCAL}/saves`;
const MOST_KEPT = 20;

const fileOf = (session: string) => `${FOLDER}/save-${encodeURIComponent(session).slice(-180)}.json`;

export const handoffOf = (root: string, session: string): Handoff | undefined =>
  readJson(root, fileOf(session), Handoff);

/** Newest first. */
export const allHandoffs = (root: string): Handoff[] =>
  listFolder(root, FOLDER)
    .flatMap(({ name }) => readJson(root, `${FOLDER}/${name}`, Handoff) ?? [])
    .sort((a, b) => byCodeUnit(b.at, a.at));

export async function branchOf(root: string): Promise<string | undefined> {
  const repository = repositoryOf(root);
  return repository && (await targetOf(repository, "HEAD"))?.replace(/^refs\/heads\//, "");
}

/** What `change` does not name stays as this session last saved it. */
export async function saveHandoff(root: string, session: string, change: Partial<Handoff>): Promise<Handoff> {
  const earlier = handoffOf(root, session);
  const at = new Date().toISOString();
  const notes = { ...earlier?.notes, ...change.notes };
  const handoff = { ...earlier, ...change, session, at, branch: await branchOf(root), notes };
  if (change.notes) handoff.noted_at = at;
  writeFile(root, fileOf(session), JSON.stringify(handoff), 0o600);
  // Automatic saves are removed first, so that they never push out notes that somebody wrote.
  const byWorth = allHandoffs(root).sort((a, b) => Number(!a.noted_at) - Number(!b.noted_at));
  for (const old of byWorth.slice(MOST_KEPT)) if (old.session !== session) remove(root, fileOf(old.session));
  return handoff;
}

/** The newest save of this branch, or else of any. */
export async function latestHandoff(root: string): Promise<Handoff | undefined> {
  const all = allHandoffs(root);
  const branch = all.length > 0 ? await branchOf(root) : undefined;
  return all.find((handoff) => handoff.branch === branch) ?? all[0];
}
