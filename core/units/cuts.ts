// Gives a unit its part of a document. Which units read each line is slow to work out, so slices.ts supplies that.
import { splitLines } from "../text/encoding.ts";

export interface Source {
  path: string;
  text: string;
  /** Whether it was written before the work was cut into units, in that stage, or after it. */
  written: "before" | "with" | "after";
}

/** The units that a line is for. Null means all of them. */
export type Audience = readonly string[] | null;

export interface Readers {
  dependencies: [unit: string, dependsOn: readonly string[]][];
  /** By source, then by line. */
  audiences: Audience[][];
}

export class Cuts {
  constructor(
    private readonly sources: readonly Source[],
    private readonly readers: Readers,
  ) {}

  /** What a unit reads of a source. That includes its dependencies' passages, though only their contracts bind it. */
  textFor(unit: string, path: string): string | undefined {
    const index = this.sources.findIndex((source) => source.path === path);
    if (index < 0) return undefined;
    const [, dependsOn = []] = this.readers.dependencies.find(([name]) => name === unit) ?? [];
    const shown = [unit, ...(this.sources[index]?.written === "with" ? dependsOn : [])];
    return this.linesOf(index, (audience) => audience?.some((name) => shown.includes(name)) ?? true)
      .map((line) => `${line}\n`)
      .join("");
  }

  /** This unit's passages in the document that defines the units, and the requirements that it cites. */
  passagesOf(unit: string): string {
    return this.sources
      .flatMap(({ written }, index) =>
        written === "after" ? [] : this.linesOf(index, (audience) => audience?.includes(unit) ?? false),
      )
      .join("\n");
  }

  private linesOf(index: number, isWanted: (audience: Audience) => boolean): string[] {
    const lines = splitLines(this.sources[index]?.text ?? "");
    const wanted: string[] = [];
    this.readers.audiences[index]?.forEach((audience, at) => {
      if (isWanted(audience)) wanted.push(lines[at] ?? "");
    });
    return wanted;
  }
}
