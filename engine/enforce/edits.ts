// What accepting drafts writes: each check under its rule or into aidlc/checks.md, and each reason into the space's list.
import { readText } from "../../core/files/read.ts";
import { groupBy } from "../../core/groups.ts";
import { SOURCE_CHECKS } from "../../core/layout.ts";
import { eolOf, withEol } from "../../core/text/encoding.ts";
import { scanLines } from "../../core/text/scan.ts";
import { fenced, withCheckAttached } from "../../memory/rules/sources/ties.ts";
import { editOf } from "../records/consents.ts";
import type { Consent, Draft } from "../records/validators.ts";
import { reasonsFile, withReasons } from "../rules/reasons.ts";
import type { Rule, Rulebook } from "../rules/rulebook.ts";

export async function editsFor(root: string, rulebook: Rulebook, drafts: readonly Draft[]): Promise<Consent["edits"]> {
  const byId = new Map(rulebook.rules.map((rule) => [rule.id, rule]));
  const placed = drafts.flatMap(({ rules, blocks }) =>
    rules.flatMap(({ id }) => byId.get(id) ?? []).flatMap((rule) => blocks.map((block) => ({ rule, block }))),
  );
  const loose = rulebook.loose.map(({ check }) => check);
  const edits: Consent["edits"] = [];
  for (const [path, own] of groupBy(placed, ({ rule }) => (rule.isKeptApart ? SOURCE_CHECKS : rule.path))) {
    let text = readText(root, path) ?? "";
    if (path !== SOURCE_CHECKS) text = withChecksUnder(text, own);
    else for (const { rule, block } of own) text = await withCheckAttached(text, rule, block, loose);
    edits.push(editOf(root, path, text));
  }

  const reasons = drafts.flatMap(({ held_by, reason = "", rules }) =>
    Array.from(
      groupBy(held_by === "none" ? rules : [], ({ path }) => path),
      ([file, own]) => ({ file, reason, rules: own.map(({ text }) => text) }),
    ),
  );
  if (reasons.length === 0) return edits;
  const file = reasonsFile(rulebook.space);
  return [...edits, editOf(root, file, withReasons(readText(root, file) ?? "", reasons))];
}

/** A list item's marker with the spaces that count as its own, or the indentation of a paragraph. */
const LEAD = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?=\S)|[ \t]))?/;

/** A rule file with each block right under its rule. Under a list item it is indented, so that the list goes on. */
export function withChecksUnder(
  text: string,
  placed: readonly { rule: Pick<Rule, "line" | "end">; block: string }[],
): string {
  const lines = scanLines(text);
  // From the bottom up, so that the offsets above stay true.
  const byRule = [...groupBy(placed, ({ rule }) => rule.line).values()].sort(([a], [b]) => b.rule.line - a.rule.line);
  return byRule.reduce((edited, own) => {
    const { line, end } = own[0].rule;
    const [first, last, next] = [lines[line - 1], lines[end - 1], lines[end]];
    const lead = LEAD.exec(first?.text ?? "")?.[0] ?? "";
    const margin = " ".repeat(lead.replace(/^[ \t]+/, (blanks) => blanks.replace(/ {0,3}\t/g, "    ")).length);
    const fences = own.map(({ block }) => fenced(block).replace(/^(?=.)/gm, margin));
    // Blank lines would turn a tight list into a loose one, so only a paragraph gets them.
    const addition = lead.trim()
      ? `\n${fences.join("\n")}`
      : `\n\n${fences.join("\n\n")}${next && next.kind !== "blank" ? "\n" : ""}`;
    const at = (last?.offset ?? 0) + (last?.text.length ?? 0);
    return edited.slice(0, at) + withEol(addition, eolOf(text)) + edited.slice(at);
  }, text);
}
