// The rule files of other tools, cut into sections that can move into a layer.

import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { attempt, type Problem } from "../../../core/errors.ts";
import { locate } from "../../../core/files/paths.ts";
import { listFolder, readText } from "../../../core/files/read.ts";
import { filesBelow } from "../../../core/files/walk.ts";
import { remove, writeFile } from "../../../core/files/write.ts";
import { LIMITS } from "../../../core/limits.ts";
import { splitFrontMatter } from "../../../core/text/front-matter.ts";
import { hasContent, type Line } from "../../../core/text/scan.ts";
import { ruleSections, splitGlobs, textOf } from "../../../memory/rules/sections.ts";

export interface Source {
  path: string;
  text: string;
  /** Another of the files leads here, and would be left dangling by its removal. */
  linked: boolean;
}

export interface Offer {
  source: Source;
  heading: string;
  /** Without the heading. */
  body: string;
  globs: string[];
  /** Its own tool loads it only when asked. In a layer it would always arrive. */
  onRequest: boolean;
  /** The lines that leave the source with it. */
  lines: number[];
}

const RULE_FOLDERS = [".claude/rules", ".cursor/rules", ".kiro/steering"];

export function findOffers(root: string): { offers: Offer[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const orNote = <T>(action: () => T): T | undefined => {
    const result = attempt(action);
    if (!result.problem) return result.value;
    problems.push(result.problem);
    return undefined;
  };
  const named = (folder: string, name: RegExp) =>
    listFolder(root, folder).flatMap((entry) => (name.test(entry.name) ? posix.join(folder, entry.name) : []));
  const paths = [
    ...named(".", /^(?:claude|agents)\.md$/i),
    ...(orNote(() => named(".claude", /^claude\.md$/i)) ?? []),
    ".cursorrules",
    ...RULE_FOLDERS.flatMap((folder) => orNote(() => filesBelow(root, folder)) ?? []).filter((path) =>
      /\.mdc?$/i.test(path),
    ),
  ];

  const sources = new Map<string, Source>();
  for (const path of paths) {
    const text = orNote(() => readText(root, path, LIMITS.rulesPerStage));
    if (!text) continue;
    const [real, isLink] = [locate(root, path), lstatSync(join(root, path)).isSymbolicLink()];
    const known = sources.get(real);
    sources.set(real, { path: known && isLink ? known.path : path, text, linked: isLink || known !== undefined });
  }
  return { offers: [...sources.values()].flatMap(offersIn), problems };
}

/** A line such as `@AGENTS.md` pulls in a file only where it stands, so it stays there. */
const isInclusion = ({ kind, text }: Line) => kind === "text" && /^@\S+\s*$/.test(text);

function offersIn(source: Source): Offer[] {
  const header = /^\s*---/.test(source.text) ? splitFrontMatter(source.text) : undefined;
  const headerLines = header?.lastLine ?? 0;
  const sections = ruleSections("\n".repeat(headerLines) + (header?.body ?? source.text));
  const reach = reachOf(header?.yaml ?? "");

  // Subsections travel with their section.
  const groups: { heading: string; lines: Line[] }[] = [];
  for (const { heading, level, lines } of sections) {
    if (level <= 2 || groups.length === 0) groups.push({ heading, lines: [] });
    groups.at(-1)?.lines.push(...lines.filter((line) => line.number > headerLines && !isInclusion(line)));
  }
  return groups.flatMap(({ heading, lines }) => {
    const start = heading ? lines.findIndex(({ kind }, index) => index > 0 && kind !== "markup") : 0;
    const body = textOf(start < 0 ? [] : lines.slice(start))
      .replace(/^\s*\n/, "")
      .trimEnd();
    if (!hasContent(body)) return [];
    // A fence that is left open would swallow the rules that come after it in the layer.
    const fence = lines.findLast(({ kind }) => kind === "fence-open" || kind === "fence-close");
    const closing = fence?.kind === "fence-open" ? `\n${/`{3,}|~{3,}/.exec(fence.text)?.[0]}` : "";
    const title = heading || posix.basename(source.path).replace(/\.mdc?$/i, "");
    return { source, heading: title, body: body + closing, ...reach, lines: lines.map(({ number }) => number) };
  });
}

/** Read line by line, since what Cursor writes (`globs: *.ts,*.tsx`) is not YAML. */
function reachOf(header: string): Pick<Offer, "globs" | "onRequest"> {
  const field = (key: string) =>
    new RegExp(`^(?:${key})[ \\t]*:(.*(?:\\n(?:[ \\t]|- |\\]).*)*)`, "im")
      .exec(header)?.[1]
      ?.replace(/\s#.*/g, "")
      .trim() ?? "";
  const [inclusion, always] = [field("inclusion"), field("alwaysApply")];
  if (/true/i.test(always) || /always/i.test(inclusion)) return { globs: [], onRequest: false };
  const list = field("globs|paths|fileMatchPattern")
    .replace(/(?:^|\n)\s*- +/g, ",")
    .replaceAll("\n", " ");
  const globs = /manual/i.test(inclusion) ? [] : splitGlobs(list).filter((glob) => glob !== "null");
  return { globs, onRequest: globs.length === 0 && Boolean(always || inclusion) };
}

/** Takes the sections out of their files, and deletes a file in which nothing is left. Returns the files. */
export function removeOriginals(root: string, offers: readonly Offer[]): string[] {
  return [...new Set(offers.map(({ source }) => source))].map((source) => {
    const gone = new Set(offers.filter((offer) => offer.source === source).flatMap(({ lines }) => lines));
    const rest = source.text
      .split(/(?<=\n|\r(?!\n))/)
      .filter((_, index) => !gone.has(index + 1))
      .join("");
    if (source.linked || hasContent(rest) || rest.includes("<!--")) writeFile(root, source.path, rest);
    else remove(root, source.path);
    return source.path;
  });
}
