// Finds the rules that are about the files of a write. What each rule file targets is cached, so most writes parse nothing.
import { placeOf } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import type { Check } from "../../core/model/checks.ts";
import type { Notice } from "../../core/model/hook.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { LayerText } from "../../memory/rules/layers.ts";

interface RuleTargets {
  /** The rule file's whole text, which shows whether the cache is current. Comparing it is quicker than hashing it. */
  text: string;
  build: string;
  /** The sections that name files. `end` is the last line of the last subsection. */
  sections: { heading: string; line: number; end: number; globs: string[][] }[];
  /** The checks that a hook can judge. Absent if a check is malformed, which every write should then be told. */
  hookChecks?: Check[];
}

const Stored = guard<RuleTargets>((value) => Array.isArray(Object(value).sections));

export async function ruleTargetsOf(root: string, { path, text }: LayerText): Promise<RuleTargets> {
  const [cache, name] = [new Cache(root, "rule-targets", Stored), path.split("/").reverse().join("_")];
  const known = cache.get(name);
  if (known?.text === text && known.build === buildId()) return known;

  const { checksIn } = await import("../../memory/rules/checks.ts");
  const { isJudgedOnWrite } = await import("../../memory/rules/kinds.ts");
  const { checksOf, ruleSections } = await import("../../memory/rules/sections.ts");
  const checks = await checksIn(root, path, text).catch(() => undefined);
  const sections = ruleSections(text).flatMap((section) => {
    const { heading, line, end } = section;
    const lists = [section.globs, ...checksOf(section, checks ?? []).map((check) => check.in)];
    const globs = lists.filter((list) => list.length > 0);
    return globs.length > 0 ? { heading, line, end, globs } : [];
  });
  return cache.put(name, { text, build: buildId(), sections, hookChecks: checks?.filter(isJudgedOnWrite) });
}

/** A quick test that needs no glob library. It is false only if each glob has some literal text that the path lacks. */
export function mayMatch(path: string, globs: readonly string[]): boolean {
  const name = path.normalize().toLowerCase();
  const included = globs.filter((glob) => !glob.startsWith("!"));
  const piecesOf = (glob: string) =>
    glob
      .normalize()
      .toLowerCase()
      .replace(/[?*+@!]?[[{(|].*/, "")
      .split(/[*?/\\.\s"]+/);
  return included.length === 0 || included.some((glob) => piecesOf(glob).every((piece) => name.includes(piece)));
}

/** The sections of one file that are about a path which is about to be written, each with its subsections. */
export async function remindersFor(
  file: string,
  targets: RuleTargets,
  paths: string[],
  noticed: string[],
): Promise<Notice[]> {
  const notices: Notice[] = [];
  const lines = splitLines(targets.text);
  let coveredTo = 0;
  for (const { heading, line, end, globs } of targets.sections) {
    const near = paths.filter((path) => globs.some((list) => mayMatch(path, list)));
    if (line <= coveredTo || near.length === 0) continue;
    const text = lines
      .slice(line - 1, end)
      .join("\n")
      .trim();
    const key = `rule:${file}:${heading.slice(0, 60)}:${text.length}`;
    if (!noticed.includes(key)) {
      const { matchesAny } = await import("../../core/text/globs.ts");
      const path = near.find((each) => globs.some((list) => matchesAny(each, list)));
      if (!path) continue;
      const { withoutExamples } = await import("../../memory/rules/delivered.ts");
      const lead = `aidlc: a rule in ${placeOf(file, line)} binds ${oneLine(path)}`;
      notices.push({
        key,
        text: `${lead}:\n${withoutExamples(text)}`,
        shorter: `${lead}. Read its lines ${line} to ${end}, and keep to them.`,
      });
    }
    coveredTo = end;
  }
  return notices;
}
