import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Problem, problemOf, usageError, WorkflowError } from "../../../../core/errors.ts";
import { projectPath } from "../../../../core/files/paths.ts";
import { findEntry } from "../../../../core/files/read.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { printErrorLine } from "../../../../core/files/stdio.ts";
import { knowledgeDir, SHARED_KNOWLEDGE, spaceDir } from "../../../../core/layout.ts";
import { listSome, oneLine, plural, printable } from "../../../../core/text/phrases.ts";
import { type Added, addDocument, planAdditions } from "../../../../knowledge/import/add.ts";
import { listSpaces } from "../../../records/spaces.ts";
import type { Invocation, Report } from "../../command.ts";
import { agentNamed, spaceFor } from "./shelf.ts";

const MOST_LINES = 20;
const PAGES_PER_LINE = 50;

/** One document's failure costs only itself. Progress goes to standard error, so that `--json` stays one object. */
export async function add(invocation: Invocation): Promise<Report> {
  const { root, space, knowledge, ...plan } = await planFor(invocation);
  const files: ({ source: string; path: string } & Added)[] = [];
  const problems: Problem[] = [];
  const { additions, skipped } = plan;
  const batch = {
    force: invocation.has("force"),
    targets: new Map(additions.map((each) => [each.location, each.target])),
    written: new Map<string, string>(),
  };
  // Of thousands of small files, a line for each would be noise.
  const stride = Math.ceil(additions.length / 50);
  for (const [at, addition] of additions.entries()) {
    const step = `[${at + 1}/${additions.length}] ${oneLine(addition.source)}`;
    if (at % stride === 0) printErrorLine(step);
    const onPage = (page: number, pages: number) => {
      if (page % PAGES_PER_LINE === 0) printErrorLine(`${step}: page ${page} of ${pages}`);
    };
    try {
      const added = await addDocument(root, addition, batch, onPage);
      files.push({ source: addition.source, path: addition.target, ...added });
    } catch (error) {
      if (additions.length === 1) throw error;
      problems.push(problemOf(error));
    }
  }

  const count = (wanted: Added["outcome"]) => `${files.filter(({ outcome }) => outcome === wanted).length} ${wanted}`;
  const changed = files.filter(({ outcome }) => outcome !== "unchanged");
  const lines = [
    ...changed.slice(0, MOST_LINES).map(({ outcome, path }) => `${outcome} ${path}`),
    ...files.flatMap(({ source, missing }) => (missing ? `${source} ${missing.cause}. ${missing.fix}` : [])),
    ...files.flatMap(({ path, masked }) => (masked ? `A credential was masked in ${path}.` : [])),
    ...problems.map(({ message, fix }) => `${message} ${fix}`),
    ...(skipped.length > 0
      ? [`Passed over ${plural(skipped.length, "file")} (links, or not documents): ${listSome(skipped, 5)}.`]
      : []),
    `${count("added")}, ${count("updated")}, ${count("unchanged")}, ${problems.length} failed.${changed.length > 0 ? ` The next stage can be offered them; commit ${knowledge}/ to share them.` : ""}`,
  ];
  return { json: { space, files, skipped, problems }, text: printable(lines.join("\n")), failed: problems.length > 0 };
}

async function planFor(invocation: Invocation) {
  const root = requireRoot(invocation.cwd);
  const sources = invocation.words.map((typed) => ({ typed, given: sourceNamed(root, invocation.cwd, typed) }));
  const { space } = await spaceFor(invocation, homeOf(root, sources));
  const knowledge = findEntry(root, spaceDir(space), "knowledge") ?? knowledgeDir(space);
  const folderOf = (name: string) => findEntry(root, knowledge, name) ?? `${knowledge}/${name}`;
  const agent = agentNamed(root, space, invocation.text("agent"));
  const destination = { knowledge, audience: agent && folderOf(agent), shared: folderOf(SHARED_KNOWLEDGE) };

  const plans = sources.map(({ typed, given }) => {
    const plan = planAdditions(root, given, destination);
    if (plan.additions.length > 0) return plan;
    const fix = "Give PDF, Word (.docx), HTML, Markdown or text files.";
    throw new WorkflowError({ code: "NOT_FOUND", file: typed, message: `${typed} holds no documents.`, fix });
  });
  return {
    root,
    space,
    knowledge,
    additions: plans.flatMap(({ additions }) => additions),
    skipped: plans.flatMap(({ skipped }) => skipped),
  };
}

/** A warning prints the path from the project root, and must work from any folder. */
function sourceNamed(root: string, cwd: string, typed: string): string {
  const given = [resolve(cwd, typed), resolve(root, typed)].find((path) => typed && existsSync(path));
  if (given) return given;
  const message = `There is no file "${typed}".`;
  throw new WorkflowError({ code: "FILE_MISSING", file: typed, message, fix: "Check the path." });
}

/** A document that was dropped into a space is converted there, whichever space is current. */
function homeOf(root: string, sources: { given: string }[]): string | undefined {
  const paths = sources.map(({ given }) => `${projectPath(root, given)}/`);
  const homes = listSpaces(root).filter((space) => paths.some((path) => path.startsWith(`${spaceDir(space)}/`)));
  if (homes.length < 2) return homes[0];
  throw usageError(`These files lie in different spaces: ${homes.join(", ")}.`, "Add those of one space at a time.");
}
