import { problemOf } from "../../../../core/errors.ts";
import { paragraphs } from "../../../../core/text/phrases.ts";
import { assessHealth, type Health } from "../../../../memory/lessons/health.ts";
import { readJournal } from "../../../../memory/lessons/journal.ts";
import { leftoversIn } from "../../../lessons/leftovers.ts";
import { table } from "../../../terminal/table.ts";
import { skippedText } from "./text.ts";

/** The health score for `doctor`: `json` goes under its `health` key, and `text` below its problems. */
export async function healthOf(root: string): Promise<{ json: object; text: string }> {
  try {
    const { entries, damaged } = readJournal(root);
    const health = assessHealth(entries, leftoversIn(root, Date.now()), Date.now());
    return { json: { ...health, damaged }, text: paragraphs(render(health), skippedText(damaged)) };
  } catch (error) {
    // `doctor` has to work in any state.
    const problem = problemOf(error);
    return {
      json: { score: null, band: null, damaged: [problem] },
      text: `No health score: ${problem.message} ${problem.fix}`,
    };
  }
}

function render({ score, band, deductions, diagnoses }: Health): string {
  const head =
    score === null ? "Health: no score yet, since the journal is empty." : `Health: ${score} of 100, ${band}`;
  const rows = deductions.map(({ name, measured, points }) => [points > 0 ? `-${points}` : "0", name, measured]);
  const findings = diagnoses.map(
    ({ name, finding, flagged, advice }) => `${flagged ? "!" : "✓"} ${name}: ${finding}. ${advice}`,
  );
  return paragraphs([head, table(rows, "  ")].join("\n").trimEnd(), findings.join("\n"));
}
