import { demandOf, describeCheck } from "../../core/checks/pattern.ts";
import { WorkflowError } from "../../core/errors.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { loadConfig } from "../../core/files/config.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { DEFAULT_SPACE } from "../../core/layout.ts";
import type { CheckResult } from "../../core/model/checks.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { Trace } from "../../core/trace/trace.ts";
import { type Intent, isFinished, stagesOf, waiversOf } from "../../core/workflow/intent.ts";
import { orgCopyProblems, orgLockFile } from "../../memory/rules/org-copy.ts";
import { Runs } from "../checks/runs.ts";
import type { IntentRecord } from "../store/record.ts";
import { listSpaces } from "../store/spaces.ts";
import { traceOf } from "../trace/trace.ts";
import { auditCode } from "./approved-code.ts";
import { findBase } from "./base.ts";
import { runChecks } from "./checks.ts";
import { error, type VerifyFinding, warning } from "./findings.ts";
import { openGapsOf } from "./gaps.ts";
import { type Jurisdiction, type Reading, readBaseJudge, readJudge } from "./judge.ts";
import { auditIntent, intentsChangedSince } from "./records.ts";

export interface Verification {
  ok: boolean;
  base: string | null;
  findings: VerifyFinding[];
  checks: CheckResult[];
  /** Those whose records are intact. */
  records: IntentRecord[];
  /** By intent, of those that are not abandoned. */
  traces: Map<string, Trace>;
  /** The rule files that apply, with their texts. */
  rules: Map<string, string>;
}

export async function verifyBranch(root: string, options: { base?: string; trust: boolean }): Promise<Verification> {
  const repository = repositoryOf(root);
  if (!repository) {
    const message = "This is not a git repository, so there is no branch to verify.";
    throw new WorkflowError({ code: "NO_BASE", message, fix: "Run it in a git clone of the project." });
  }
  const { fork, tip } = await findBase(
    repository,
    options.base,
    (await loadConfig(root).catch(() => undefined))?.trunk,
  );
  const patches = await diffWorkingTree(root, repository, fork);
  const changed = intentsChangedSince(root, fork);
  const records = changed.filter(({ salvaged, damage }) => salvaged && !damage);
  const intents = records.map(({ intent }) => intent).filter(({ standing }) => standing !== "abandoned");

  const jurisdiction = jurisdictionOf(root, intents);
  const own = await readJudge(root, jurisdiction);
  const base = tip ? await readBaseJudge(root, tip, jurisdiction) : own;
  const standards = { fork, configs: [base.config, own.config], gatedOnBase: base.gated };
  const code = await auditCode({ root, repository, fork, patches }, intents);

  const waivers = waiversOf({ waivers: intents.flatMap((intent) => intent.waivers) });
  const runs = new Runs(root, () => Number.POSITIVE_INFINITY, true);
  const trial = { root, patches, base: fork, runs, waivers, bug: intents.flatMap(({ bug }) => bug) };
  const proof = await runChecks(trial, own, base, intents.length > 0, options.trust);

  const traces = new Map<string, Trace>();
  // What was only imported is not this branch's work, and has no changes here to trace.
  const isWorkedOn = ({ intent, events }: IntentRecord) =>
    !intent.imported || events.some(({ type }) => type === "RulesDelivered");
  for (const record of records.filter((each) => intents.includes(each.intent) && isWorkedOn(each))) {
    const isPast = isFinished(record.intent) && record.intent !== code.latest;
    traces.set(record.ref.id, await traceOf(record, ownPartOfBranch(root, record.intent, fork, patches), isPast));
  }

  const findings = [
    ...changed.flatMap((record) => auditIntent(record, standards)),
    ...code.findings,
    ...[...traces.values()].flatMap(openGapsOf),
    ...own.faults,
    ...rulesTamperedWith(root, own, base),
    ...proof.findings,
    ...(options.base === undefined && patches.length + changed.length === 0
      ? [
          warning(
            "NOTHING_TO_VERIFY",
            ".",
            "No code and no intent differs from the base that was guessed.",
            "Name it with --base.",
          ),
        ]
      : []),
  ];
  return {
    ok: findings.every(({ level }) => level !== "error"),
    base: fork,
    findings,
    checks: proof.results,
    records,
    traces,
    rules: own.rules,
  };
}

/** Code is construction's work, and that of any other phase in which one of the intents edits it. */
function jurisdictionOf(root: string, intents: Intent[]): Jurisdiction {
  const all = listSpaces(root);
  const withoutIntent = all.includes(DEFAULT_SPACE) ? [DEFAULT_SPACE] : [DEFAULT_SPACE, ...all];
  const spaces = intents.length > 0 ? intents.map(({ ref }) => ref.space) : withoutIntent;
  const phases = intents.flatMap(stagesOf).flatMap(({ phase, edits_code }) => (edits_code ? phase : []));
  return { spaces: [...new Set(spaces)], phases: [...new Set(["construction" as const, ...phases])], intents };
}

function rulesTamperedWith(root: string, own: Reading, base: Reading): VerifyFinding[] {
  const kept = new Set(own.checks.map(demandOf));
  return [
    ...listSpaces(root)
      .flatMap((space) => orgCopyProblems(root, space))
      .map(({ file, message }) =>
        error(
          "ORG_COPY_EDITED",
          file,
          message,
          "Change it in the organisation's repository, then run `aidlc rules sync --force`.",
        ),
      ),
    ...[...base.synced]
      .filter((space) => !own.synced.has(space))
      .map((space) =>
        error(
          "ORG_COPY_EDITED",
          orgLockFile(space),
          `${orgLockFile(space)} was removed, so the copy of the organisation's rules is no longer pinned.`,
        ),
      ),
    ...base.checks
      .filter((check) => !kept.has(demandOf(check)))
      .map((check) =>
        warning(
          "CHECK_DIFFERS",
          check.file,
          `The base has a check that this branch lacks, and it still applies: ${oneLine(describeCheck(check))}`,
        ),
      ),
    // Only a warning, or no branch could mend it.
    ...(base === own ? [] : base.faults).map(({ code, file, message }) =>
      warning(code, file, `On the base: ${message}`),
    ),
  ];
}
