// Which files a layer's rules are about. It is kept between calls, so that most writes load no parser at all.
import * as z from "zod/mini";
import { Cache } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import type { Check } from "../../core/model/checks.ts";
import type { LayerText } from "../../memory/rules/own.ts";

export interface RuleTargets {
  /** What they were read from. Comparing it costs less than loading a hash function. */
  text: string;
  build: string;
  /** Only those that name files. `end` is the last line of the last subsection. */
  sections: { heading: string; line: number; end: number; globs: string[][] }[];
  /** The checks that a hook can judge. Absent if a check is malformed, which every write should then be told. */
  hookChecks?: Check[];
}

const Stored = z.custom<RuleTargets>((value) => Array.isArray(Object(value).sections));

export async function ruleTargetsOf(root: string, { path, text }: LayerText): Promise<RuleTargets> {
  const [cache, name] = [new Cache(root, "rule-targets", Stored), path.split("/").reverse().join("_")];
  const known = cache.get(name);
  if (known?.text === text && known.build === buildId()) return known;

  const { checksIn } = await import("../../memory/rules/checks.ts");
  const { isJudgedInHook } = await import("../../memory/rules/kinds.ts");
  const { checksOf, ruleSections } = await import("../../memory/rules/sections.ts");
  const checks = await checksIn(root, path, text).catch(() => undefined);
  const sections = ruleSections(text).flatMap((section) => {
    const { heading, line, end } = section;
    const lists = [section.globs, ...checksOf(section, checks ?? []).map((check) => check.in)];
    const globs = lists.filter((list) => list.length > 0);
    return globs.length > 0 ? { heading, line, end, globs } : [];
  });
  return cache.put(name, { text, build: buildId(), sections, hookChecks: checks?.filter(isJudgedInHook) });
}

/** False only where the globs cannot match: each of them spells out something that the path lacks. */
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
