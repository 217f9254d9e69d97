import { readText } from "../../core/files/read.ts";
import { APPROVE, intentLanguage, wording } from "../../core/language.ts";
import { outputsOf } from "../../core/layout.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { foldName, oneLine } from "../../core/text/phrases.ts";
import { scanLines } from "../../core/text/scan.ts";
import { withRuleAdded } from "../../memory/rules/append.ts";
import { askConsent, editOf } from "../records/consents.ts";
import type { IntentRecord } from "../records/record.ts";

const WORDS = wording(
  { add: (file: string) => `Add these rules to ${file}?`, decline: "Do not add them" },
  { add: (file) => `次のルールを ${file} に追加しますか？`, decline: "追加しない" },
);

const MOST_RULES = 12;

function proposedIn(markdown: string): string[] {
  const rules: string[] = [];
  let isProposal = false;
  for (const line of scanLines(markdown)) {
    if (line.kind === "heading") isProposal = foldName(line.title).startsWith("proposed rules");
    if (!isProposal || line.kind !== "text") continue;
    const item = /^(?:[-*+]|\d+[.)])\s+(.*)/.exec(line.text)?.[1];
    if (item) rules.push(item);
    else if (/^\s/.test(line.text)) rules.push(`${rules.pop() ?? ""} ${line.text}`);
  }
  // Keep each rule on one line, opening no comment or code block, so that it adds only what the person reads.
  return rules.map(
    (rule) =>
      `- ${oneLine(rule, 600)
        .replaceAll("<!--", "<\\!--")
        .replace(/^(?=```|~~~)/, "\\")}`,
  );
}

/** Asks the person about the rules that a stage's document proposes. If accepted, they join the project layer. */
export function askProposedRules({ root, ref, intent }: IntentRecord, stage: Stage): Ask | undefined {
  const layer = stage.rules_in_context.find(({ scope }) => scope === "project")?.path;
  const current = layer && readText(root, layer);
  if (!layer || current === undefined) return undefined;
  const proposed = outputsOf(ref, stage)
    .slice(0, 1)
    .flatMap((path) => proposedIn(readText(root, path) ?? ""));
  const rules = proposed.filter((rule) => !current.includes(rule)).slice(0, MOST_RULES);
  if (rules.length === 0) return undefined;
  const language = intentLanguage(intent);
  return askConsent(root, {
    topic: "rules",
    subject: ref.id,
    question: [WORDS[language].add(layer), ...rules].join("\n"),
    options: [APPROVE[language], WORDS[language].decline],
    trust: [],
    edits: [editOf(root, layer, withRuleAdded(current, "Practices", rules.join("\n")))],
  });
}
