// The commands that write records.

import { resolve } from "node:path";
import { usageError, WorkflowError } from "../../../../core/errors.ts";
import { maskText } from "../../../../core/files/mask.ts";
import { locate, projectPath } from "../../../../core/files/paths.ts";
import { bomOf } from "../../../../core/files/read.ts";
import { createFile, writeFile } from "../../../../core/files/write.ts";
import { oneLine, shellWord } from "../../../../core/text/phrases.ts";
import { type DecisionRecord, folderOf } from "../../../../memory/decisions/catalogue.ts";
import { packageOf } from "../../../../memory/decisions/folders.ts";
import { sanitize } from "../../../../memory/decisions/quote.ts";
import { parseRecord, stemOf } from "../../../../memory/decisions/record.ts";
import { type Draft, draftRecord } from "../../../decisions/draft.ts";
import { listInIndexPages, restateInIndexPages } from "../../../decisions/index-updates.ts";
import { openProject, type Project, recordNamed, textAt } from "../../../decisions/project.ts";
import { restate, type Standing } from "../../../decisions/restate.ts";
import type { Invocation, Report } from "../../command.ts";

const FILL_IN = "Fill it in, and list the options that were turned down: aidlc warns when one of them returns.";

export async function create({ cwd, words, has, text }: Invocation): Promise<Report> {
  const project = await openProject(cwd);
  const typed = text("folder");
  const folder =
    typed === undefined
      ? usualFolder(project)
      : (projectPath(project.root, locate(project.root, resolve(cwd, typed))) ?? "");
  const status = has("accepted") ? "accepted" : "proposed";
  const draft = draftRecord(project, folder, titleFrom(words), { status });
  save(project, draft);
  const { id, path, title } = draft;
  const pages = listInIndexPages(project, draft, status);
  return {
    json: { id, title, status, path, updated: pages },
    text: [`Created ${path} (${status}).`, ...pages.map((page) => `Listed it in ${page}.`), FILL_IN]
      .map((line) => sanitize(line))
      .join("\n"),
  };
}

export async function supersede({ cwd, words: [typed = "", ...rest], text }: Invocation): Promise<Report> {
  const project = await openProject(cwd);
  const old = recordNamed(project, typed);
  const named =
    text("by") ??
    (rest.length === 1 && /^(?:adr\W?)?\d+$|\.(?:md|adoc|rst)$/i.test(rest[0] ?? "") ? rest.pop() : undefined);
  if ((named === undefined) === (rest.length === 0)) {
    throw usageError(
      "Give either a new title or --by.",
      `Run \`aidlc adr supersede ${shellWord(typed)} "<new title>"\`.`,
    );
  }
  if (old.status === "superseded")
    throw usageError(
      `${old.path} is superseded already.`,
      "Supersede its successor: `aidlc adr list --live` shows what is in force.",
    );
  const existing = named === undefined ? undefined : recordNamed(project, named);
  if (existing && (existing === old || !(existing.live || existing.status === "proposed"))) {
    throw usageError(
      `${existing.path} cannot be the successor.`,
      "Name another record that is live or proposed, or give a new title.",
    );
  }

  // Every text is made before any is written, so that a refusal changes nothing.
  const accepted: Standing = { status: "accepted", other: old };
  const successor = existing ?? draftRecord(project, homeOf(old), titleFrom(rest), accepted);
  const changes = new Map([[old.path, restated(project, old, { status: "superseded", other: successor })]]);
  if (existing?.status === "proposed") changes.set(existing.path, restated(project, existing, accepted));
  if ("text" in successor) save(project, successor);
  for (const [path, content] of changes) writeFile(project.root, path, content);
  const pages = new Set([
    ...("text" in successor
      ? listInIndexPages(project, successor, "accepted")
      : successor.live
        ? []
        : restateInIndexPages(project, successor, "accepted")),
    ...restateInIndexPages(project, old, "superseded"),
  ]);

  const { id, title, path } = successor;
  const lines = [
    `${old.path} is now superseded by ${path}${existing?.live ? "" : ", which is accepted"}.`,
    ...[...pages].map((page) => `Updated ${page}.`),
    ...(existing ? [] : [FILL_IN]),
  ];
  return {
    json: { id, title, path, superseded: old.path, updated: [...pages] },
    text: lines.map((line) => sanitize(line, 800)).join("\n"),
  };
}

function titleFrom(words: string[]): string {
  const title = oneLine(maskText(words.join(" ")), 300);
  if (title) return title;
  throw usageError("The title is empty.", 'Say what is decided, as in "Use Postgres for jobs".');
}

/** The folder that holds a record, or that holds the record's own folder. */
const homeOf = (record: DecisionRecord) =>
  record.path.includes(`${stemOf(record.path)}/`) ? folderOf({ path: folderOf(record) }) : folderOf(record);

/** Beside the newest record of the package that the command is run in, else of the project. */
function usualFolder({ root, cwd, catalogue }: Project): string {
  const here = `${projectPath(root, cwd) ?? ""}/`;
  const folders = [...catalogue.homes.toSorted((a, b) => b.length - a.length), ...catalogue.records.map(homeOf)];
  const nearness = (folder: string) => {
    const base = packageOf(`${folder}/`);
    return here === `${folder}/`
      ? Number.MAX_SAFE_INTEGER
      : base === ""
        ? 1
        : here.startsWith(`${base}/`)
          ? 1 + base.length
          : 0;
  };
  return folders.toSorted((a, b) => nearness(a) - nearness(b)).at(-1) ?? catalogue.declared[0] ?? "docs/adr";
}

function save({ root }: Project, { path, text }: Draft): void {
  if (createFile(root, path, text)) return;
  throw new WorkflowError({
    code: "DUPLICATE",
    file: path,
    message: `${path} exists already.`,
    fix: "Choose another title.",
  });
}

function restated({ root }: Project, { path }: DecisionRecord, standing: Standing): string {
  const text = restate(path, textAt(root, path), standing);
  if (parseRecord(path, text)?.record.status !== standing.status) {
    const message = `The status of ${path} is written in a way that aidlc cannot change safely.`;
    throw new WorkflowError({
      code: "BAD_FILE",
      file: path,
      message,
      fix: `Change it to "${standing.status}" by hand.`,
    });
  }
  return bomOf(root, path) + text;
}
