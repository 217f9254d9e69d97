// All the requirements of a space, for listing and searching. Each use opens only the files that have changed.
import { statSync } from "node:fs";
import { digestOf, sha256 } from "../../core/digest.ts";
import { attempt, type Problem, WorkflowError } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { readText } from "../../core/files/read.ts";
import { buildId } from "../../core/files/shipped.ts";
import { hasSettled, stampOf } from "../../core/files/stamp.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Index } from "../../core/model/knowledge.ts";
import { keyOf, parseSpec, quoted, type Requirement, testsNamedIn } from "../../core/specs/format.ts";
import { suggest } from "../../core/text/nearest.ts";
import { foldName, listSome } from "../../core/text/phrases.ts";
import type { Query } from "../../core/text/rank.ts";
import { Text } from "../../core/validators.ts";
import { type Capability, listCapabilities, sameCapability } from "./files.ts";

/** The texts that stages were given, by digest. A delta is merged from the text that it was written against. */
export const keptTexts = (root: string) => new Cache(root, "spec-texts", Text);

interface Entry<Value> extends Capability {
  stamp: string;
  digest: string;
  value?: Value;
  problem?: Problem;
}

/** A file that cannot be read is left out and named among the problems, so that the others still serve. */
function derived<Value>(
  { root, space }: { root: string; space: string },
  topic: string,
  derive: (requirements: Requirement[], file: Capability & { text: string; digest: string }) => Value,
) {
  const [cache, key] = [
    new Cache(root, "specs", guard<Entry<Value>[]>(Array.isArray)),
    digestOf([buildId(), space, topic]),
  ];
  const known = new Map(cache.get(key)?.map((entry) => [entry.path, entry]));
  const entries = listCapabilities(root, space).map((file): Entry<Value> => {
    const [stats, kept] = [statSync(`${root}/${file.path}`, { throwIfNoEntry: false }), known.get(file.path)];
    const stamp = stats && hasSettled(stats) ? stampOf(stats) : "";
    if (stamp && kept?.stamp === stamp) return kept;
    const { value: text = "", problem } = attempt(() => readText(root, file.path, LIMITS.specFile));
    const digest = problem ? "" : sha256(text).slice(0, 32);
    if (digest && kept?.digest === digest) return kept.stamp === stamp ? kept : { ...kept, stamp };
    const result = problem ? { problem } : attempt(() => derive(parseSpec(file.path, text), { ...file, text, digest }));
    return { ...file, stamp, digest, ...result };
  });
  if (entries.length !== known.size || entries.some((entry) => known.get(entry.path) !== entry))
    cache.put(key, entries);

  const first = new Map<string, Capability>();
  const problems: Problem[] = [];
  const sound = entries.flatMap(({ name, path, digest, value, problem }) => {
    const twin = first.get(foldName(name));
    if (!twin) first.set(foldName(name), { name, path });
    if (value !== undefined && !twin) return { name, path, digest, value };
    problems.push(...(twin ? [sameCapability(twin, { name, path })] : problem ? [problem] : []));
    return [];
  });
  return { sound, problems };
}

export interface Outline {
  specs: (Capability & { requirements: { name: string; line: number; scenarios: string[]; tests?: string[] }[] })[];
  problems: Problem[];
}

export function outlineOf(root: string, space: string): Outline {
  const { sound, problems } = derived({ root, space }, "outline", (requirements) =>
    requirements.map((requirement) => {
      const [{ name, line, scenarios }, tests] = [requirement, testsNamedIn(requirement)];
      return { name, line, scenarios: scenarios.map((each) => each.name), tests: tests.length > 0 ? tests : undefined };
    }),
  );
  return { specs: sound.map(({ name, path, value }) => ({ name, path, requirements: value })), problems };
}

/** Names a requirement among all of a space. */
export interface Address {
  capability: string;
  name: string;
}

export const labelOf = ({ capability, name }: Address): string => `${capability}/${name}`;
export const keyAt = ({ capability, name }: Address): string => `${foldName(capability)}\n${keyOf(name)}`;

/** What a person's words name: a capability, or a requirement with or without its capability before it. */
export function findNamed<Known extends Address>(
  known: readonly Known[],
  capabilities: readonly string[],
  typed: string,
) {
  const wanted = keyOf(typed);
  const capability = capabilities.find((name) => keyOf(name) === wanted.replace(/\/$/, ""));
  if (capability) return { capability, requirements: known.filter((each) => each.capability === capability) };
  const spellings = ({ capability, name }: Address) =>
    ["/", " ", "#", ": "].map((mark) => keyOf(capability + mark + name));
  const inFull = known.filter((each) => spellings(each).includes(wanted));
  const requirements = inFull.length > 0 ? inFull : known.filter(({ name }) => keyOf(name) === wanted);
  const labels = [...new Set(requirements.map(labelOf))];
  if (labels.length === 1) return { requirements };
  if (labels.length > 1) {
    const message = `Several requirements are called ${quoted(typed)}.`;
    throw new WorkflowError({ code: "DUPLICATE", message, fix: `Use one of: ${listSome(labels, 10)}.` });
  }
  const names = [...capabilities, ...known.map((each) => (typed.includes("/") ? labelOf(each) : each.name))];
  const fix = names.length > 0 ? suggest(typed, names) : NO_SPECIFICATION;
  throw new WorkflowError({
    code: "NOT_FOUND",
    message: `There is no capability or requirement ${quoted(typed)}.`,
    fix,
  });
}

export const NO_SPECIFICATION =
  "There is no specification yet. A feature's requirements begin one, as do `/aidlc specify <area>` and `aidlc spec import`.";

export interface Found extends Address {
  path: string;
  score: number;
  /** From 0 to 1: how much of the query it matches. */
  coverage: number;
}

const WEIGHTS = { name: 3, capability: 1, statement: 1.5, scenarios: 1 };
/** Each file is indexed by itself, so all take the same typical lengths, and their scores compare. */
const AVERAGES = { name: 3, capability: 2, statement: 14, scenarios: 30 };

export async function searchableSpecs(root: string, space: string) {
  const { buildIndex, rank } = await import("../../core/text/rank.ts");
  const { sound, problems } = derived<{ names: string[]; index: Index }>(
    { root, space },
    "index",
    (requirements, file) => {
      keptTexts(root).put(file.digest, file.text);
      const fields = requirements.map(({ name, statement, scenarios }) => ({
        name,
        capability: file.name,
        statement: statement.text,
        scenarios: scenarios.map(({ text }) => text.replace(/Scenario:|\b(?:GIVEN|WHEN|THEN)\b/g, "")).join("\n"),
      }));
      return { names: requirements.map(({ name }) => name), index: buildIndex(fields, WEIGHTS, AVERAGES) };
    },
  );
  const all = sound.flatMap(({ name: capability, path, value }) =>
    value.names.map((name) => ({ capability, name, path })),
  );
  const indexes = sound.map(({ value }) => value.index);
  const search = (query: Query, limit: number): Found[] =>
    rank(indexes, query, { limit }).flatMap(({ document, score, coverage }) =>
      all[document] ? { ...all[document], score, coverage } : [],
    );
  return { capabilities: sound.map(({ name, digest }) => ({ name, digest })), all, problems, search };
}

export type SearchableSpecs = Awaited<ReturnType<typeof searchableSpecs>>;
