// Decisions, knowledge and sessions, from the same code that answers for them at a terminal.

import { basename } from "node:path";
import { WorkflowError } from "../../../core/errors.ts";
import { loadConfig } from "../../../core/files/config.ts";
import { readText } from "../../../core/files/read.ts";
import { LIMITS } from "../../../core/limits.ts";
import { entriesFor, loadCatalogue as loadKnowledge } from "../../../knowledge/catalogue.ts";
import { readPage } from "../../../knowledge/page.ts";
import { findPassages } from "../../../knowledge/search.ts";
import { loadCatalogue } from "../../../memory/decisions/catalogue.ts";
import { shortId } from "../../../memory/sessions/peers/survey.ts";
import { collidingPairs, peersToShow, surveyFor } from "../../records/peers.ts";
import { spaceNamed } from "../../records/spaces.ts";
import type { Doc } from "../model/content.ts";
import type { Decisions, Knowledge, Sessions } from "../model/views.ts";
import { docOf } from "./documents.ts";

const MOST_RESULTS = 10;

const knowledgeIn = async (root: string) => loadKnowledge(root, spaceNamed(root), (await loadConfig(root)).knowledge);

export async function decisionsOf(root: string): Promise<Decisions> {
  const { records } = await loadCatalogue(root);
  const adrs = records.map(({ id, title, path, decision, status, live, supersededBy }) => {
    return { id, title, path, decision, status, live, supersededBy };
  });
  return { adrs: adrs.reverse() };
}

export async function knowledgeOn(root: string, words: string): Promise<Knowledge> {
  if (!words.trim()) return { results: [] };
  const catalogue = await knowledgeIn(root);
  return { results: findPassages(catalogue, entriesFor(catalogue, undefined), words, MOST_RESULTS).results };
}

export async function sessionsOf(root: string): Promise<Sessions> {
  const survey = await surveyFor(root);
  const peers = peersToShow(survey);
  return {
    sessions: peers.map((peer) => ({
      id: shortId(peer),
      at: new Date(peer.lastActive).toISOString(),
      purpose: peer.purpose,
      where: [peer.author ?? (peer.worktree && basename(peer.worktree)), peer.branch].filter(Boolean).join(" · "),
      ended: peer.state === "ended",
    })),
    collisions: collidingPairs(survey, peers).map(({ sessions }) => sessions.map((id) => shortId({ id }))),
  };
}

/** Reads a file only if one of the two catalogues lists it, so that a request cannot name just any path. */
export async function cataloguedDoc(root: string, path: string): Promise<Doc> {
  if ((await loadCatalogue(root)).records.some((record) => record.path === path))
    return docOf(path, readText(root, path, LIMITS.knowledgeFile) ?? "");
  const { entries } = await knowledgeIn(root);
  const entry = entries.find((each) => each.path === path);
  if (entry) return docOf(path, readPage(entry).text ?? "");
  const message = "There is no such decision record or knowledge file.";
  throw new WorkflowError({ code: "NOT_FOUND", message, fix: "Go back to Memory." });
}
