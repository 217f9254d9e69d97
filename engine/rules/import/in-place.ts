// Names other tools' rule files in the config, so that they are read where they are and nothing is copied.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isMap, isScalar, parseDocument } from "yaml";
import { configFileIn, loadConfig, parseConfig } from "../../../core/files/config.ts";
import { bomOf, readText } from "../../../core/files/read.ts";
import { writeFile } from "../../../core/files/write.ts";
import { CONFIG_FILE } from "../../../core/layout.ts";
import { eolOf, splitLines, withEol } from "../../../core/text/encoding.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { withPlainPunctuation } from "../../../core/text/yaml.ts";
import { gistOf } from "../../../memory/rules/sections.ts";
import { ownLinesIn } from "../../../memory/rules/sources/places.ts";
import { filesNamedBy, readSources } from "../../../memory/rules/sources/read.ts";
import { rulesStatedIn, type StatedRule } from "../../../memory/rules/sources/ties.ts";
import { findSources, RULE_FOLDERS, type Source } from "./sources.ts";

/** Adds the rule files that `rules.sources` does not name yet, and drops the paths that lead nowhere any more. */
export async function readInPlace(root: string) {
  const known = (await loadConfig(root)).rules.sources;
  const files = filesNamedBy(root, known);
  const dropped = known.filter((pattern) => files.get(pattern)?.some((path) => !existsSync(join(root, path))));
  const { sources, problems } = findSources(root);
  const named = [...files.values()].flat();
  const fresh = sources.filter(({ path }) => !named.includes(path)).map(patternFor);
  const added = [...new Set(fresh)].filter((pattern) => !known.includes(pattern) && !fresh.includes(`**/${pattern}`));
  const config = configFileIn(root) ?? CONFIG_FILE;
  if (added.length + dropped.length > 0) {
    const text = withSources(readText(root, config) ?? "", [
      ...known.filter((each) => !dropped.includes(each)),
      ...added,
    ]);
    await parseConfig(config, text);
    writeFile(root, config, bomOf(root, config) + text);
  }
  return { config, added, dropped, problems };
}

/** Other tools' rule files that are not read in place, and from which no rule has been copied into a layer. */
export function filesNotYetRules(root: string, rules: readonly StatedRule[]): string[] {
  const named = readSources(root).flatMap(({ source }) => source.paths);
  const copied = new Set(rules.flatMap(({ source, text }) => (source ? [] : gistOf(text))));
  return findSources(root).sources.flatMap(({ path, text }) => {
    const lines = splitLines(text);
    const ofInit = new Set(ownLinesIn(lines));
    const own = rulesStatedIn([{ path, text }]).filter(({ line, text }) => !ofInit.has(line) && !/^@\S+$/.test(text));
    return named.includes(path) || own.length === 0 || own.some(({ text }) => copied.has(gistOf(text))) ? [] : path;
  });
}

/** A glob where more such files are to be expected, so that those bind as soon as they are written. */
function patternFor({ path, folder }: Source): string {
  const kept = RULE_FOLDERS.find((each) => path.startsWith(`${posix.join(folder, each)}/`));
  const pattern = kept ? `${kept}/**` : folder ? posix.basename(path) : path;
  return folder ? `**/${pattern}` : pattern;
}

function withSources(text: string, patterns: string[]): string {
  const document = parseDocument(withPlainPunctuation(text));
  const keyIn = (map: unknown, name: string) =>
    (isMap(map) &&
      map.items.map(({ key }) => (isScalar(key) ? `${key.value}` : "")).find((key) => foldName(key) === name)) ||
    name;
  const rules = keyIn(document.contents, "rules");
  if (!document.has(rules) && !(isMap(document.contents) && document.contents.flow)) {
    // Adding to the end leaves the rest of the file byte for byte as it was.
    const section = `rules:\n  sources:\n${patterns.map((pattern) => `    - ${JSON.stringify(pattern)}\n`).join("")}`;
    return (text.trim() && text.trimEnd() + eolOf(text).repeat(2)) + withEol(section, eolOf(text));
  }
  const section = document.get(rules);
  if (isMap(section)) section.set(keyIn(section, "sources"), document.createNode(patterns));
  else document.set(rules, document.createNode({ sources: patterns }));
  return withEol(document.toString({ lineWidth: 0 }), eolOf(text));
}
