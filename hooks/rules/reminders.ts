import { placeOf } from "../../core/errors.ts";
import type { Notice } from "../../core/model/hook.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { mayMatch, type RuleTargets } from "./targets.ts";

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
      const lead = `aidlc: a rule in ${placeOf(file, line)} binds ${oneLine(path)}`;
      notices.push({
        key,
        text: `${lead}:\n${text}`,
        shorter: `${lead}. Read its lines ${line} to ${end}, and keep to them.`,
      });
    }
    coveredTo = end;
  }
  return notices;
}
