// Adds many files and folders to a space's knowledge.

import { type Problem, problemOf, WorkflowError } from "../../core/errors.ts";
import { findEntry } from "../../core/files/read.ts";
import { knowledgeDir, SHARED_KNOWLEDGE, spaceDir } from "../../core/layout.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { type Added, addDocument, planAdditions } from "./add.ts";

interface BatchRequest {
  /** Each file or folder, as it was typed and as an absolute path. */
  sources: { typed: string; given: string }[];
  agent?: string;
  force: boolean;
  onProgress(line: string): void;
}

const PAGES_PER_LINE = 50;

/** A document that fails is reported among the problems, and does not stop the others. */
export async function addDocuments(root: string, space: string, { sources, agent, force, onProgress }: BatchRequest) {
  const knowledge = findEntry(root, spaceDir(space), "knowledge") ?? knowledgeDir(space);
  const folderOf = (name: string) => findEntry(root, knowledge, name) ?? `${knowledge}/${name}`;
  const destination = { knowledge, audience: agent && folderOf(agent), shared: folderOf(SHARED_KNOWLEDGE) };
  const plans = sources.map(({ typed, given }) => {
    const plan = planAdditions(root, given, destination);
    if (plan.additions.length > 0) return plan;
    const fix = "Give PDF, Word (.docx), HTML, Markdown or text files.";
    throw new WorkflowError({ code: "NOT_FOUND", file: typed, message: `${typed} holds no documents.`, fix });
  });
  const additions = plans.flatMap((plan) => plan.additions);

  const files: ({ source: string; path: string } & Added)[] = [];
  const problems: Problem[] = [];
  const targets = new Map(additions.map((each) => [each.location, each.target]));
  const batch = { force, targets, written: new Map<string, string>() };
  // With thousands of small files, a line of progress for each would be noise.
  const stride = Math.ceil(additions.length / 50);
  for (const [at, addition] of additions.entries()) {
    const step = `[${at + 1}/${additions.length}] ${oneLine(addition.source)}`;
    if (at % stride === 0) onProgress(step);
    const onPage = (page: number, pages: number) => {
      if (page % PAGES_PER_LINE === 0) onProgress(`${step}: page ${page} of ${pages}`);
    };
    try {
      const added = await addDocument(root, addition, batch, onPage);
      files.push({ source: addition.source, path: addition.target, ...added });
    } catch (error) {
      if (additions.length === 1) throw error;
      problems.push(problemOf(error));
    }
  }
  return { knowledge, files, skipped: plans.flatMap((plan) => plan.skipped), problems };
}
