// Gives a unit its part of a document. Working out who reads each line is slow (slices.ts), so that comes ready-made.
import { splitLines } from "../text/encoding.ts";

export interface Source {
  path: string;
  text: string;
  /** Whether it was written before the work was cut into units, in that stage, or after it. */
  written: "before" | "with" | "after";
}

/** The units that a line is for; all of them if there is no list. */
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

  /** What a unit reads of a source. It also sees its dependencies' passages, though it rests only on their contracts. */
  textFor(unit: string, path: string): string | undefined {
    const index = this.sources.findIndex((source) => source.path === path);
    if (index < 0) return undefined;
    const [, dependsOn = []] = this.readers.dependencies.find(([name]) => name === unit) ?? [];
    const shown = [unit, ...(this.sources[index]?.written === "with" ? dependsOn : [])];
    return this.linesOf(index, (audience) => audience?.some((name) => shown.includes(name)) ?? true)
      .map((line) => `${line}\n`)
      .join("");
  }

  /** What is said of this unit where the work is cut, and the requirements that it cites. */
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
