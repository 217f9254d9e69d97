// The documents that AI-DLC v2 left for a stage.

import { attempt } from "../../core/errors.ts";
import { listFolder } from "../../core/files/read.ts";
import { foldersAmong } from "../../core/files/walk.ts";
import { type IntentRef, intentDir, spaceDir } from "../../core/layout.ts";
import { foldName } from "../../core/text/phrases.ts";
import type { Documents } from "../../core/workflow/intent.ts";
import type { StageHistory } from "./history.ts";
import type { OldIntent } from "./old-intent.ts";

/** One folder of a stage's files: its own, or that of a unit. */
export interface Shelf {
  unit: string | undefined;
  /** Below the intent's folder. */
  folder: string;
  documents: string[];
  /** What was asked and answered. */
  questions: string[];
}

/** The diary is the agent's own, and JSON and the lists of reviewed files are the old tool's bookkeeping. */
const isDocument = (name: string) =>
  !/^\.|^memory\.md$|-timestamp\.md$|^reviewed-source-|\.json$|[\\:\p{Cc}]/iu.test(name);
const isQuestions = (name: string) => /(?:^|-)questions\.md$/i.test(name);

const foldersIn = (root: string, folder: string) => foldersAmong(listFolder(root, folder));

const filesIn = (root: string, folder: string, documents: Documents) =>
  listFolder(root, folder)
    .map(({ name }) => name)
    .filter((name) => isDocument(name) && attempt(() => documents(`${folder}/${name}`)).value !== undefined);

export function shelvesOf(root: string, ref: IntentRef, { slug, phase }: StageHistory, documents: Documents): Shelf[] {
  const units = phase === "construction" ? foldersIn(root, `${intentDir(ref)}/${phase}`) : [];
  return [undefined, ...units].flatMap((unit) => {
    const folder = [phase, unit, slug].filter(Boolean).join("/");
    const names = filesIn(root, `${intentDir(ref)}/${folder}`, documents);
    if (names.length === 0) return [];
    const [questions, written] = [names.filter(isQuestions), names.filter((name) => !isQuestions(name))];
    return { unit: unit && foldName(unit), folder, documents: written, questions };
  });
}

/** What reverse engineering wrote, which is kept for the whole space. */
export function notesOnCode(root: string, { ref, repos }: OldIntent, documents: Documents): string[] {
  const codekb = `${spaceDir(ref.space)}/codekb`;
  const all = foldersIn(root, codekb);
  const named = all.filter((repo) => repos?.includes(repo));
  return (named.length > 0 ? named : all).flatMap((repo) =>
    filesIn(root, `${codekb}/${repo}`, documents).map((name) => `${codekb}/${repo}/${name}`),
  );
}
