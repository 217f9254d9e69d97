// Cuts the documents that come before the units into what each unit rests on: what is said to all, its own passages,
// the requirements that it cites, and its dependencies' contracts. That is a unit's context, and what can stale it.

import { posix } from "node:path";
import { digestOf } from "../digest.ts";
import { placeOf, WorkflowError } from "../errors.ts";
import { addTo } from "../groups.ts";
import type { Unit } from "../model/events.ts";
import { type Line, scanLines } from "../text/scan.ts";
import { Catalogue, type Definition, kindDefinedIn } from "../trace/catalogue.ts";
import { mentionsIn } from "../trace/ids.ts";
import { ownersOfLines, unitOfEachLine } from "../trace/outline.ts";
import { digestOfWording } from "../unformatted.ts";
import { type Audience, Cuts, type Readers, type Source } from "./cuts.ts";
import { parseUnits, type UnitNode, unitsBlocksIn } from "./graph.ts";

type Scanned = Source & { lines: Line[] };

const nameOf = ({ path }: Source) => posix.basename(path);
const isContract = (source: Source) => /contract/i.test(nameOf(source));

export class Slices {
  private readonly sources: Scanned[];
  private readonly nodes: UnitNode[];
  private readonly catalogue = new Catalogue();
  private readonly citers = new Map<Definition, string[]>();
  private readonly cited = new Map<string, Definition[]>();
  private readonly dependents = new Map<string, string[]>();
  private readonly audiences: Audience[][];

  constructor(sources: readonly Source[]) {
    this.sources = sources.map((source) => ({ ...source, lines: scanLines(source.text) }));
    this.nodes = this.graph();
    const names = this.nodes.map(({ name }) => name);
    for (const { name, depends_on } of this.nodes) for (const each of depends_on) addTo(this.dependents, each, name);

    const defined = this.sources.map((source) => {
      const kind = kindDefinedIn(nameOf(source));
      return kind && source.written === "before" ? this.catalogue.read(source.path, source.lines, kind) : [];
    });
    const owners = this.sources.map(({ written, lines }) => (written === "before" ? [] : unitOfEachLine(lines, names)));
    for (const [index, { written, lines }] of this.sources.entries())
      if (written === "with") this.noteCitations(lines, owners[index] ?? []);
    this.noteCitationsThroughStories(defined);
    this.audiences = this.sources.map((source, index) =>
      this.audiencesIn(source, defined[index] ?? [], owners[index] ?? []),
    );
  }

  /** In build order, with a digest of its slice of each source. */
  get units(): Unit[] {
    const digests = this.sources.map((_, index) => this.digestsOf(index));
    return this.nodes.map(({ name, depends_on }) => ({
      name,
      depends_on,
      requirements: (this.cited.get(name) ?? []).flatMap(({ kind, written }) => (kind === "story" ? [] : written)),
      slices: digests.map((digestFor) => digestFor(name)),
    }));
  }

  get readers(): Readers {
    return { dependencies: this.nodes.map(({ name, depends_on }) => [name, depends_on]), audiences: this.audiences };
  }

  get cuts(): Cuts {
    return new Cuts(this.sources, this.readers);
  }

  private graph(): UnitNode[] {
    const [block, ...others] = this.sources.flatMap(({ path, lines, written }) =>
      written === "with" ? unitsBlocksIn(path, lines) : [],
    );
    const nodes = block ? parseUnits(block) : [];
    const rival = others.find((other) => digestOf(parseUnits(other)) !== digestOf(nodes));
    if (!block || !rival) return nodes;
    const line = rival.lines[0]?.number;
    throw new WorkflowError({
      code: "DUPLICATE",
      file: rival.path,
      line,
      message: `${placeOf(rival.path, line)}: these units differ from those at ${placeOf(block.path, block.lines[0]?.number)}.`,
      fix: "Keep one `units:` block.",
    });
  }

  private citedIn(text: string): Definition[] {
    return mentionsIn(text).flatMap((mention) => this.catalogue.resolve(mention));
  }

  private noteCitations(lines: Line[], owners: (string | undefined)[]): void {
    for (const [at, { text }] of lines.entries()) {
      const unit = owners[at];
      if (unit === undefined) continue;
      for (const definition of this.citedIn(text)) this.cite(unit, definition);
    }
  }

  /** A story stands for its requirements, unless both the unit and the requirement are spoken for more exactly. */
  private noteCitationsThroughStories(defined: (Definition | undefined)[][]): void {
    const assigned = new Set([...this.citers.keys()].filter(({ kind }) => kind === "requirement"));
    const exact = new Set([...assigned].flatMap((each) => this.citers.get(each) ?? []));
    for (const [index, { lines }] of this.sources.entries()) {
      for (const [at, { text }] of lines.entries()) {
        const story = defined[index]?.[at];
        if (story?.kind !== "story") continue;
        const units = this.catalogue.resolve(story).flatMap((part) => this.citers.get(part) ?? []);
        for (const each of this.citedIn(text).filter(({ kind }) => kind === "requirement"))
          for (const unit of units) if (!exact.has(unit) || !assigned.has(each)) this.cite(unit, each);
      }
    }
  }

  private cite(unit: string, definition: Definition): void {
    if (this.citers.get(definition)?.includes(unit)) return;
    addTo(this.citers, definition, unit);
    addTo(this.cited, unit, definition);
  }

  private audiencesIn(
    source: Scanned,
    defined: (Definition | undefined)[],
    owners: (string | undefined)[],
  ): Audience[] {
    const { lines } = source;
    const citersOf = (text: string) => this.citedIn(text).flatMap((each) => this.citers.get(each) ?? []);
    // A unit that cites nothing may rest on any requirement.
    const uncited = this.nodes.flatMap(({ name }) => (this.cited.has(name) ? [] : name));

    // A contract or a story hangs together, so it goes whole to each unit that any line of it concerns.
    const sections = isContract(source)
      ? ownersOfLines(lines, ({ line }) => (line.kind === "heading" && line.level === 2 ? line : undefined))
      : [];
    const passages = lines.map((_, at) => (defined[at]?.kind === "story" ? defined[at] : sections[at]));
    const concerned = new Map<object, Set<string>>();
    const names = new Set(this.nodes.map(({ name }) => name));
    for (const [at, { text }] of lines.entries()) {
      const passage = passages[at];
      if (!passage) continue;
      const named = sections[at]
        ? (text.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? []).filter((word) => names.has(word))
        : [];
      concerned.set(passage, new Set([...(concerned.get(passage) ?? []), ...named, ...citersOf(text)]));
    }

    const withDependents = (units: string[]) => units.flatMap((unit) => [unit, ...(this.dependents.get(unit) ?? [])]);
    return lines.map((line, at) => {
      const [definition, owner, passage] = [defined[at], owners[at], passages[at]];
      const units = [...(owner === undefined ? [] : [owner]), ...((passage && concerned.get(passage)) ?? [])];
      if (definition) {
        const parts = this.catalogue.resolve(definition);
        // No unit has to cite a constraint, and one that none does binds them all.
        if (parts.some((part) => part.constraint && !this.citers.has(part))) return null;
        return [...units, ...parts.flatMap((part) => this.citers.get(part) ?? []), ...uncited];
      }
      if (units.length > 0) return isContract(source) ? withDependents(units) : units;
      const rowFor = /^\s*\|/.test(line.text) ? citersOf(line.text) : [];
      return rowFor.length > 0 ? [...rowFor, ...uncited] : null;
    });
  }

  /** Spacing counts for nothing, so that adding a passage for one unit leaves the others' digests alone. */
  private digestsOf(index: number): (unit: string) => string {
    const shared: string[] = [];
    const own = new Map<string, string[]>();
    for (const [at, { kind, text }] of (this.sources[index]?.lines ?? []).entries()) {
      if (kind === "markup" || kind === "comment" || !text.trim()) continue;
      const audience = this.audiences[index]?.[at];
      if (!audience) shared.push(text.trim());
      for (const unit of new Set(audience)) addTo(own, unit, text.trim());
    }
    // The blank line that ends a table is put back, or what follows would be read as its rows.
    const wordingOf = (lines: string[] = []) =>
      digestOfWording(this.sources[index]?.path ?? "", lines.join("\n").replace(/\|\n(?!\|)/g, "|\n\n"));
    const [common, commonWording] = [digestOf(shared), wordingOf(shared)];
    // 0.1.0 logged only the first of the two, which formatting changes.
    return (unit) =>
      `${digestOf([common, own.get(unit)], 10)} ${digestOf([commonWording, wordingOf(own.get(unit))], 10)}`;
  }
}
