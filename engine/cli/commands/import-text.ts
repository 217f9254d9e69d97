// What an import did, for a program and for a person.

import type { ImportedProgress } from "../../../core/model/imported.ts";
import { listSome, oneLine, plural } from "../../../core/text/phrases.ts";
import { stageOfStep } from "../../../core/workflow/steps.ts";
import type { Adoption } from "../../import/adoption.ts";
import type { History } from "../../import/history.ts";
import type { TakeOver } from "../../import/take-over.ts";
import { table } from "../../terminal/table.ts";

type Summary = ReturnType<typeof summarizeTakeOver>;

export const summarizeTakeOver = ({ adopted, known, failed, files, warnings }: TakeOver) => ({
  intents: adopted.map(summarizeIntent),
  already_imported: known.map(({ id }) => id),
  failed: failed.map(({ ref, problem }) => ({ intent: ref.id, space: ref.space, ...problem })),
  files: files.map(({ path, from }) => ({ path, from })),
  warnings: [...warnings, ...adopted.flatMap(({ old, warning }) => (warning ? `${old.ref.id}: ${warning}` : []))],
});

function summarizeIntent({ old: { ref, version, history }, plan, units, progress }: Adoption) {
  const { stages, current, standing, overruled } = history;
  const marked = (wanted: string) => stages.flatMap(({ slug, mark }) => (mark === wanted ? slug : []));
  return {
    intent: ref.id,
    space: ref.space,
    state_version: version,
    scope: plan.graph.scope,
    state: !current ? "done" : standing === "active" ? "unfinished" : standing,
    resumes_at: plan.route.imported?.find((stage) => stage.current)?.slug,
    done: marked("done"),
    skipped: marked("skipped"),
    approvals: approvalsOf(history, progress).map((approval) => ({ ...approval, via: "imported" })),
    units,
    overruled,
  };
}

/** A stage's own approval stands for its units' too. */
const approvalsOf = ({ stages }: History, progress: ImportedProgress[]) =>
  stages.flatMap(({ slug, approval }) =>
    approval
      ? { stage: slug, ...approval }
      : progress.flatMap(({ stage, approval }) =>
          approval && stageOfStep(stage) === slug ? { stage, at: approval.at, by: approval.by } : [],
        ),
  );

export function describeTakeOver(summary: Summary, dryRun: boolean): string {
  const { intents, already_imported: known, failed, files, warnings } = summary;
  const rows = intents.map(({ intent, scope, state, resumes_at, done, approvals, units }) => [
    oneLine(intent),
    scope ?? "",
    resumes_at ? `${state === "unfinished" ? "resumes" : state} at ${resumes_at}` : state,
    [
      `${plural(done.length, "stage")} done`,
      plural(approvals.length, "imported approval"),
      ...(units.length > 0 ? [plural(units.length, "unit")] : []),
    ].join(", "),
  ]);
  const overruled = intents.flatMap(({ intent, overruled }) =>
    overruled.length > 0 ? `  ${intent}: ${listSome(overruled, 4, "; ")}` : [],
  );
  const section = (title: string, lines: string[]) => lines.length > 0 && [title, ...lines].join("\n");
  const parts = [
    section(
      `${dryRun ? "Would import" : "Imported"} ${plural(intents.length, "intent")}:`,
      rows.length > 0 ? [table(rows, "  ")] : [],
    ),
    section("The audit trail overrules the state file:", overruled),
    section(
      dryRun ? "Would add:" : "Added:",
      files.map(({ path, from }) => `  ${path} (from ${from})`),
    ),
    section(
      "Not imported:",
      failed.map(({ intent, message, fix }) => `  ${intent}: ${message} ${fix}`),
    ),
    section(
      "Note:",
      warnings.map((warning) => `  ${warning}`),
    ),
    intents.length > 0 && "Rules, knowledge and documents are used where they lie.",
    known.length > 0 && `${plural(known.length, "intent")} had been imported already.`,
  ];
  return parts.filter(Boolean).join("\n\n") || "There is nothing of AI-DLC v2 to import.";
}
