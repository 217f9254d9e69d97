import { groupBy } from "../../../../core/groups.ts";
import { plural, printable } from "../../../../core/text/phrases.ts";
import type { Catalogue, DecisionRecord } from "../../../../memory/decisions/catalogue.ts";
import { isInForce } from "../../../../memory/decisions/live.ts";
import { sanitize } from "../../../../memory/decisions/quote.ts";
import { citedIn, requestQuery, search } from "../../../../memory/decisions/relevance.ts";
import { openProject, recordNamed, textAt } from "../../../decisions/project.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

const MOST_FOUND = 10;

const summaryOf = ({ path, id, title, status, live, supersededBy, decision }: DecisionRecord) => ({
  path,
  id,
  title,
  status,
  live,
  superseded_by: supersededBy,
  decision,
});

const standingOf = ({ status, supersededBy }: DecisionRecord) =>
  supersededBy && isInForce(status) ? `${status}, but superseded` : status;

const unreadable = ({ problems }: Catalogue) =>
  problems.length > 0 ? [`${plural(problems.length, "file")} could not be read: see \`aidlc adr lint\`.`] : [];

const NONE =
  'No decision records found. Start one with `aidlc adr new "<title>"`, or name their folder under `adr.folders` in aidlc/config.yaml.';

export async function list({ cwd, has }: Invocation): Promise<Report> {
  const { catalogue } = await openProject(cwd, "summary");
  const records = has("live") ? catalogue.live : catalogue.records;
  const folders = groupBy(records, ({ path }) => path.replace(/[^/]*$/, "") || "./");
  const tables = [...folders].flatMap(([folder, inside]) => [
    sanitize(folder),
    table(
      inside.map((record) => [sanitize(record.id), standingOf(record), sanitize(record.title)]),
      "  ",
    ),
  ]);
  const total =
    catalogue.records.length > 0
      ? `${plural(catalogue.records.length, "record")}, ${catalogue.live.length} live.`
      : NONE;
  return {
    json: { adrs: records.map(summaryOf), problems: catalogue.problems },
    text: [...tables, total, ...unreadable(catalogue)].join("\n"),
  };
}

export async function find({ cwd, words }: Invocation): Promise<Report> {
  const { catalogue } = await openProject(cwd);
  const text = words.join(" ");
  const ranked = search(catalogue, requestQuery(text), MOST_FOUND).map(({ record }) => record);
  const records = [...new Set([...citedIn(catalogue, text), ...ranked])];
  const lines = records.map(({ id, status, title, path, decision }) =>
    [`${id} [${status}] ${title}`, decision, path]
      .filter(Boolean)
      .map((line) => sanitize(line, 600))
      .join("\n  "),
  );
  const nothing = catalogue.records.length > 0 ? "No live record matches. `aidlc adr list` shows them all." : NONE;
  return {
    json: { adrs: records.map(summaryOf) },
    text: [lines.join("\n") || nothing, ...unreadable(catalogue)].join("\n"),
  };
}

export async function show({ cwd, words: [typed = ""] }: Invocation): Promise<Report> {
  const project = await openProject(cwd);
  const record = recordNamed(project, typed);
  const text = textAt(project.root, record.path);
  const rejected = record.rejected.map(({ name }) => name);
  const facts = {
    Record: record.path,
    Status: `${record.status} (${record.live ? "live" : "not live"})`,
    "Superseded by": record.supersededBy,
    Chose: record.chosen,
    Rejected: rejected.join("; "),
    Governs: record.governs.join(", "),
  };
  const lines = Object.entries(facts).flatMap(([label, value]) => (value ? `${label}: ${sanitize(value, 2000)}` : []));
  return {
    json: { ...summaryOf(record), chosen: record.chosen, rejected, governs: record.governs, text },
    text: [...lines, "", "The file's text:", printable(text).trimEnd().replace(/^/gm, "| ")].join("\n"),
  };
}
