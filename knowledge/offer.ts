// Chooses the knowledge to offer an agent. It returns only paths, titles and summaries, never a file's text.
import { attempt } from "../core/errors.ts";
import { provideShipped } from "../core/files/shipped.ts";
import { formatBytes, KIB } from "../core/limits.ts";
import type { Stage } from "../core/model/graph.ts";
import { oneLine, plural } from "../core/text/phrases.ts";
import { wireBytes } from "../core/text/wire.ts";
import { type Catalogue, type CataloguedFile, entriesFor } from "./catalogue.ts";
import type { Result } from "./search.ts";

export interface KnowledgeRequest {
  agent: string;
  stage: Pick<Stage, "slug" | "phase" | "outputs">;
  /** Texts that describe the work: the request, the unit, the person's feedback, a sub-agent's brief. */
  task: string[];
}

export interface Offer {
  paths: string[];
  /** A hint for each path, given only when there was too much knowledge to offer it all. */
  hints?: Record<string, string>;
  omitted: number;
  warnings: string[];
}

/** Files marked `always` may overrun the budget, up to this size. */
const ALWAYS_BYTES = 6 * KIB;
/** This many of the team's best matches are always offered, however well shipped files score. */
const SURE_MATCHES = 3;
const MOST_MATCHES = { team: 8, shipped: 3 };
/** A file that scores under this share of the best one is noise. */
const RELEVANT = 0.35;
/** Only the start of each text is searched for, since a pasted log can be very long. */
const TASK_CHARACTERS = 2000;

export async function offerKnowledge(catalogue: Catalogue, request: KnowledgeRequest, budget: number): Promise<Offer> {
  const entries = entriesFor(catalogue, request.agent);
  const fits = wireBytes(entries.map(({ path }) => path)) <= budget;
  const choice = fits ? undefined : await choose(catalogue, entries, request, budget);
  const { provided, warnings } = provideEntries(
    catalogue.root,
    entries.filter((entry) => choice?.hints.has(entry) ?? true),
  );
  return {
    paths: provided.map(({ path }) => path),
    hints: choice && Object.fromEntries(provided.map((entry) => [entry.path, choice.hints.get(entry) ?? ""])),
    omitted: entries.length - provided.length,
    warnings: [...warnings, ...(choice?.warnings ?? [])],
  };
}

/** Makes sure that each path can be opened: a shipped file is first copied into the project. */
export function provideEntries(root: string, entries: CataloguedFile[]) {
  const warnings: string[] = [];
  const provided = entries.filter(({ origin, path }) => {
    const { problem } = attempt(() => origin === "shipped" && provideShipped(root, path));
    if (problem) warnings.push(problem.message);
    return !problem;
  });
  return { provided, warnings };
}

const isShipped = ({ origin }: CataloguedFile) => origin === "shipped";

async function choose(catalogue: Catalogue, entries: CataloguedFile[], request: KnowledgeRequest, budget: number) {
  const { slug, phase } = request.stage;
  const namesStage = ({ facts }: CataloguedFile) => facts.stages?.some((name) => name === slug || name === phase);
  const eligible = entries.filter((entry) => !entry.facts.stages?.length || namesStage(entry));
  const { sure, team, shipped, results } = await matchesAmong(catalogue, eligible, request);
  const scoreOf = (entry: CataloguedFile) => results.get(entry)?.score ?? 0;
  const bestFirst = (some: CataloguedFile[]) => some.sort((a, b) => scoreOf(b) - scoreOf(a));

  const hints = new Map<CataloguedFile, string>();
  let spent = 0;
  const take = (candidates: CataloguedFile[], limit: number) => {
    for (const entry of candidates.filter((each) => !hints.has(each))) {
      const hint = hintFor(entry, results.get(entry));
      const cost = 2 * wireBytes(entry.path) + wireBytes(hint) + 3;
      if (spent + cost > limit) return;
      hints.set(entry, hint);
      spent += cost;
    }
  };
  const always = bestFirst(eligible.filter(({ facts }) => facts.always));
  const forStage = bestFirst(eligible.filter(namesStage));
  take([...always.filter((entry) => !isShipped(entry)), ...always.filter(isShipped)], ALWAYS_BYTES);
  take(sure, spent + budget);
  take([...forStage.filter((entry) => !isShipped(entry)), ...team, ...forStage.filter(isShipped), ...shipped], budget);

  const dropped = always.filter((entry) => !hints.has(entry)).length;
  const tooMany = `Of the knowledge marked \`always\`, ${plural(dropped, "file")} did not fit. Keep that mark for a few.`;
  return { hints, warnings: dropped > 0 ? [tooMany] : [] };
}

/** The best few of the team's files and of the shipped ones, with each group ranked separately. */
async function matchesAmong(catalogue: Catalogue, entries: CataloguedFile[], { task, stage }: KnowledgeRequest) {
  const { queryOf } = await import("../core/text/rank.ts");
  const { searchKnowledge } = await import("./search.ts");
  const documents = stage.outputs.map((name) => name.replace(/\.\w+$/, ""));
  const query = queryOf([stage.slug, ...documents].join(" "), 0.5);
  for (const text of task) queryOf(text.slice(0, TASK_CHARACTERS), 1, query);
  const found = searchKnowledge(catalogue, entries, query);
  const best = (some: Result[], most: number) =>
    some.slice(0, most).flatMap(({ entry, score }) => (score >= RELEVANT * (some[0]?.score ?? 0) ? entry : []));
  const team = best(found.team, MOST_MATCHES.team);
  return {
    sure: team.slice(0, SURE_MATCHES),
    team,
    shipped: best(found.shipped, MOST_MATCHES.shipped),
    results: new Map([...found.team, ...found.shipped].map((result) => [result.entry, result])),
  };
}

/** For a file longer than this, the hint also names the lines that match best. */
const LONG_FILE = 8 * KIB;

function hintFor({ facts, bytes }: CataloguedFile, result?: Result): string {
  const about = oneLine(facts.summary || facts.title || "", 100);
  const place = bytes > LONG_FILE ? result?.places()[0] : undefined;
  const where = place ? `; see lines ${place.lines.join("-")} ${oneLine(place.heading, 60)}`.trimEnd() : "";
  return `${about} (${formatBytes(bytes)}${where})`.trimStart();
}
