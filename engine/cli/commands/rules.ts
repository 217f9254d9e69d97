import { placeOf, usageError, WorkflowError } from "../../../core/errors.ts";
import { maskText } from "../../../core/files/mask.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { countErrors, describeFindings } from "../../../core/findings.ts";
import { suggest } from "../../../core/text/nearest.ts";
import { foldName, oneLine, plural, printable } from "../../../core/text/phrases.ts";
import { addRule, layerToEdit } from "../../../memory/rules/append.ts";
import { PRECEDENCE } from "../../../memory/rules/bundle.ts";
import { ORG_RULES, orgLockFile } from "../../../memory/rules/org-copy.ts";
import { describeSize } from "../../../memory/rules/size.ts";
import { callingSession } from "../../../protocols/hosts/index.ts";
import { compileSpace } from "../../method/plan.ts";
import { spaceNamed } from "../../records/spaces.ts";
import { explainRules, type LayerOutline } from "../../rules/explain.ts";
import { table } from "../../terminal/table.ts";
import type { Handlers, Invocation, Report } from "../command.ts";
import { textFromArgument, textFromPrompt } from "../free-text.ts";

export const RULES: Handlers<"rules"> = {
  "rules explain": explain,
  "rules lint": lint,
  "rules add": add,
  "rules import": async (invocation) => (await import("./rules-import.ts")).importRules(invocation),
  "rules sync": sync,
};

async function explain({ cwd, words: [typed = ""], text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const { stages } = compileSpace(root, spaceNamed(root, text("space")));
  const stage = stages.find(({ slug }) => slug === foldName(typed));
  if (!stage) {
    const slugs = stages.map(({ slug }) => slug);
    const message = `There is no stage "${oneLine(typed)}".`;
    throw new WorkflowError({ code: "UNKNOWN_STAGE", message, fix: suggest(typed, slugs) });
  }
  const rules = await explainRules(root, stage);
  const overrides = rules.overrides.map(
    ({ section, winner, loser }) =>
      `  "${oneLine(section)}": ${placeOf(winner.path, winner.line)} wins over ${placeOf(loser.path, loser.line)}`,
  );
  return {
    json: { stage: stage.slug, phase: stage.phase, ...rules },
    text: [
      `The stage "${stage.slug}" (${stage.phase}) gets ${describeSize(rules)}, in this order.`,
      ...rules.layers.map(describeLayer),
      [PRECEDENCE, ...overrides].join("\n"),
    ].join("\n\n"),
  };
}

function describeLayer(layer: LayerOutline): string {
  const title = `${layer.scope}: ${layer.path}`;
  if (!layer.delivered) return `${title} is left out, since it holds only headings and comments.`;
  const rows = layer.sections.map(({ heading, line, applies_to, checks, ...size }) => [
    `line ${line}`,
    describeSize(size),
    oneLine(heading, 80) || "(no heading)",
    oneLine([...(applies_to.length > 0 ? [`applies to ${applies_to.join(", ")}`] : []), ...checks].join("; "), 400),
  ]);
  return `${title} (${describeSize(layer)})\n${table(rows, "  ")}`;
}

async function lint({ cwd, text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const { lintRules } = await import("../../rules/lint/lint.ts");
  const { findings, layers, checks, knowsFiles } = await lintRules(root, spaceNamed(root, text("space")));
  const errors = countErrors(findings);
  const lines = [
    ...describeFindings(findings),
    ...(knowsFiles ? [] : ["Without git, globs were not held against the project's files."]),
    `${plural(errors, "error")} and ${plural(findings.length - errors, "warning")} in ${plural(layers.length, "rule file")} with ${plural(checks.length, "check")}.`,
  ];
  const asReleased = findings.map(({ level = "error", ...finding }) => ({ severity: level, ...finding }));
  return { json: { ok: errors === 0, findings: asReleased }, text: printable(lines.join("\n")), failed: errors > 0 };
}

const DIRECTLY = "aidlc rules add '<the rule>'";

function add({ cwd, words, text, has }: Invocation): Report {
  const root = requireRoot(cwd);
  if (has("from-prompt") && words.length > 0) {
    throw usageError("aidlc rules add takes a text or --from-prompt, not both.", `Run: ${DIRECTLY}`);
  }
  const given = has("from-prompt")
    ? textFromPrompt(root, callingSession(), DIRECTLY)
    : textFromArgument(words.join(" "));
  const rule = maskText(has("from-prompt") ? given.text.replace(/^remember(?:\s*[:：,]\s*|\s+|$)/i, "") : given.text);
  if (!/[\p{L}\p{N}]/u.test(rule)) {
    throw new WorkflowError({ code: "NO_TEXT", message: "There is no rule to add.", fix: `Run: ${DIRECTLY}` });
  }

  const space = spaceNamed(root, text("space") ?? given.flags?.space);
  const layer = layerToEdit(root, space, text("layer"));
  const added = addRule(root, layer, rule, text("section"));
  return {
    json: { added, layer: layer.name, path: layer.path, rule },
    text: added
      ? `Added to ${layer.path}: ${oneLine(rule)}\nIt binds from now on. Commit the file to share it.`
      : `${layer.path} has this rule already. Nothing was added.`,
  };
}

async function sync({ cwd, words: [address], text, has }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, text("space"));
  const request = { address, ref: text("ref"), path: text("path"), force: has("force") };
  const { isRepinned, ...json } = await (await import("../../rules/sync.ts")).syncOrg(root, cwd, space, request);
  const { repository, commit, ref, changes, skipped } = json;
  const pin = `${repository} at ${commit.slice(0, 12)} (${ref})`;
  const outcome =
    isRepinned || changes.length > 0
      ? `Pinned ${pin}: ${plural(changes.length, "file")} changed. Commit ${orgLockFile(space)} with the copy.`
      : `Up to date with ${pin}.`;
  const lines = [...excerptOf(changes), ...skipped.map((why) => `Skipped: ${why}.`), outcome];
  return { json, text: printable(lines.join("\n")) };
}

const MOST_DIFF_LINES = 300;

/** The rules' diff comes first and is never cut, since rules bind. The diffs of knowledge can be very long. */
function excerptOf(diffs: { file: string; diff: string }[]): string[] {
  const lines = diffs.flatMap(({ diff }) => diff.split("\n"));
  const [first] = diffs;
  const most =
    MOST_DIFF_LINES + (first && foldName(first.file).endsWith(ORG_RULES) ? first.diff.split("\n").length : 0);
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), `… ${plural(lines.length - most, "more line")}; git shows them all.`];
}
