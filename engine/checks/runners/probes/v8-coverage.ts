// Lines from the raw coverage that Node writes for each process. Node's own summary can fail a run, so it is not used.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ReportLine } from "./exchange.ts";

interface Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

interface Script {
  url: string;
  functions: { ranges: Range[] }[];
}

export function v8Coverage(folder: string, cover: readonly string[]): ReportLine[] {
  const wanted = new Map(cover.filter((file) => existsSync(file)).map((file) => [pathToFileURL(file).href, file]));
  if (wanted.size === 0 || !existsSync(folder)) return [];
  return readdirSync(folder).flatMap((name) =>
    scriptsIn(join(folder, name)).flatMap(({ url, functions }) => {
      const file = wanted.get(url);
      const ranges = functions.flatMap((each) => each.ranges);
      const unreached = file && unreachedLines(readFileSync(file, "utf8"), ranges);
      return file && unreached ? { covered: file, unreached } : [];
    }),
  );
}

function scriptsIn(file: string): Script[] {
  try {
    return JSON.parse(readFileSync(file, "utf8")).result ?? [];
  } catch {
    // A process that was killed leaves half a file.
    return [];
  }
}

/** Nothing if a loader changed the code, since the offsets are then not those of the file. */
function unreachedLines(source: string, ranges: Range[]): number[] | undefined {
  if (ranges[0]?.endOffset !== source.length) return undefined;
  const ran = new Uint8Array(source.length);
  // An inner range overrules the one around it.
  const outerFirst = ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const { startOffset, endOffset, count } of outerFirst) ran.fill(Math.min(count, 1), startOffset, endOffset);
  let offset = 0;
  return source.split("\n").flatMap((line, index) => {
    const code = ran.subarray(offset + line.length - line.trimStart().length, offset + line.trimEnd().length);
    offset += line.length + 1;
    return code.length > 0 && !code.includes(1) ? index + 1 : [];
  });
}
