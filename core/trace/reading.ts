// An intent's documents, read for their ids: what each line belongs to, and what it cites.
import { type Line, scanLines } from "../text/scan.ts";
import { Catalogue, type Definition, listsRequirements } from "./catalogue.ts";
import { type Mention, mentionsIn } from "./ids.ts";
import { unitOfEachLine } from "./outline.ts";

export interface Source {
  path: string;
  text: string;
  stage: string;
  role: "requirements" | "stories" | "design" | "units" | "other";
  /** Set for a stage that runs per unit. */
  unit?: string;
}

export interface ReadLine {
  line: Line;
  definition?: Definition;
  unit?: string;
  mentions: Mention[];
}

export interface Reading {
  catalogue: Catalogue;
  documents: (Source & { lines: ReadLine[] })[];
}

export interface Subject {
  intent: string;
  units: readonly string[];
}

const INTENT_ID = /(?<!\d)\d{6}-[\p{L}\p{M}\p{N}-]+-[a-z\d]{4}(?![\p{L}\p{N}-])/gu;

/** Whether a line names another intent. Every intent starts again at R1, so that line's ids are not this one's. */
export const namesOtherIntent = (text: string, intent: string): boolean =>
  (text.match(INTENT_ID) ?? []).some((id) => id !== intent);

/** `sources` are in the order of their stages. */
export function readSources(sources: readonly Source[], { intent, units }: Subject): Reading {
  const scanned = sources.map((source) => ({ ...source, lines: scanLines(source.text) }));
  if (!scanned.some(({ role }) => role === "requirements")) {
    const first = scanned.find(({ role, lines }) => role !== "stories" && listsRequirements(lines));
    if (first) first.role = "requirements";
  }
  const catalogue = new Catalogue();
  const firstToKnowUnits = scanned.findIndex(({ role }) => role === "units");

  const documents = scanned.map(({ lines, ...source }, position) => {
    const { path, role, unit } = source;
    const defines = role === "requirements" || role === "stories";
    const definitions = defines ? catalogue.read(path, lines, role === "stories" ? "story" : "requirement") : [];
    const owners = !unit && firstToKnowUnits >= 0 && position >= firstToKnowUnits ? unitOfEachLine(lines, units) : [];
    const read = lines.map((line, index): ReadLine => {
      const text = line.kind === "heading" ? line.title : line.text;
      const mayCite = line.kind !== "comment" && /[\d０-９]/.test(text) && !namesOtherIntent(text, intent);
      return {
        line,
        definition: definitions[index],
        unit: unit ?? owners[index],
        mentions: mayCite ? mentionsIn(text) : [],
      };
    });
    return { ...source, lines: read };
  });
  return { catalogue, documents };
}
