// Finds the `check` blocks of a text, and refuses whatever was meant as one and would be passed over.
import { posix } from "node:path";
import { placeOf, WorkflowError } from "../../core/errors.ts";
import { foldName } from "../../core/text/phrases.ts";
import { type Line, scanLines } from "../../core/text/scan.ts";
import { kindsWhere } from "./kinds.ts";

export const EXAMPLE = "\n```check\nforbid: 'parseFloat\\('\nin: src/billing/**\n```";

export function refusal(file: string, line: number, cause: string, fix = `Write it like this:${EXAMPLE}`) {
  return new WorkflowError({ code: "BAD_CHECK", file, line, message: `${placeOf(file, line)}: ${cause}`, fix });
}

export interface CheckFence {
  /** The heading that it stands under. */
  rule: string;
  line: number;
  body: string;
}

export function* checkFencesIn(file: string, text: string): Generator<CheckFence> {
  const lines = scanLines(text);
  let rule = posix.basename(file);
  for (const [index, line] of lines.entries()) {
    if (line.kind === "heading") rule = line.title;
    if (line.kind !== "fence-open" && CHECK_FENCE.test(line.text)) refuseUnlessMeant(file, lines, line);
    if (isMislabelled(line, lines[index + 1]?.text)) {
      const fix = "Open it with ```check, or with ```text if it is only an example.";
      throw refusal(file, line.number, "this block reads like a check, but its fence does not say so.", fix);
    }
    if (!opensCheck(line)) continue;
    const end = endOfRun(lines, index, "code");
    if (lines[end]?.kind !== "fence-close") throw refusal(file, line.number, "this check block is never closed.");
    const body = lines.slice(index + 1, end).map((each) => each.text);
    yield { rule, line: line.number, body: body.join("\n") };
  }
}

const CHECK_FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:`{3,}|~{3,})[ \t]*checks?(?:\s[^`]*)?$/i;

const opensCheck = (line: Line) => line.kind === "fence-open" && /^checks?(?:\s|$)/.test(foldName(line.info));

export const DISTINCTIVE_KEYS = kindsWhere((row) => row.hasDistinctiveKey).join("|");
const STARTS_DISTINCTIVELY = new RegExp(`^\\s*(?:${DISTINCTIVE_KEYS}):`, "i");
const STARTS_WITH_KEY = new RegExp(`^\\s*(?:${kindsWhere().join("|")}|in):`, "i");

/** A block that is plainly meant as a check, under a fence such as `yaml check`, `chek` or none. */
function isMislabelled(line: Line, first = ""): boolean {
  if (line.kind !== "fence-open" || opensCheck(line) || foldName(line.info) === "text") return false;
  const isNearly = /\bch[ec]{1,2}ks?\b/i.test(line.info);
  return (isNearly ? STARTS_WITH_KEY : STARTS_DISTINCTIVELY).test(first);
}

/** The index of the nearest line of another kind, below `index` or, with a step of -1, above it. */
function endOfRun(lines: readonly Line[], index: number, kind: Line["kind"], step = 1): number {
  let end = index + step;
  while (lines[end]?.kind === kind) end += step;
  return end;
}

const markerOf = ({ text }: Line) => /`{3,}|~{3,}/.exec(text)?.[0] ?? "";

/** A check's fence opens no block on purpose only in a comment, or as an example within a fence that can hold one. */
function refuseUnlessMeant(file: string, lines: readonly Line[], fence: Line): void {
  const index = fence.number - 1;
  const [above, below] = [endOfRun(lines, index, fence.kind, -1), endOfRun(lines, index, fence.kind)];
  const hidden = `the check on line ${fence.number}`;
  if (fence.kind === "comment") {
    // A comment that was left open runs on to the end of the next one.
    const nextMark = lines.slice(index, below).find(({ text }) => /<!--|-->/.test(text));
    if (!/^(?:(?!-->).)*<!--/.test(nextMark?.text ?? "")) return;
    const opening = lines.slice(above + 1, index).findLast(({ text }) => text.includes("<!--")) ?? fence;
    throw refusal(file, opening.number, `this comment is not closed, so it hides ${hidden}.`, "End it with -->.");
  }
  const outer = lines[above];
  if (fence.kind !== "code" || outer?.kind !== "fence-open") {
    const cause = "this check is quoted, indented or in front matter, so it is only text.";
    throw refusal(file, fence.number, cause, "Start the fence at the margin, below any front matter.");
  }
  if (lines[below]?.kind === "fence-close" && !markerOf(fence).startsWith(markerOf(outer))) return;
  const fix = `Close it with a line of ${markerOf(outer)}. To show a check as an example, put a longer fence around it.`;
  throw refusal(file, outer.number, `this code block is not closed, so it hides ${hidden}.`, fix);
}
