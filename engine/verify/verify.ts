import type { Claim } from "../../core/checks/claims.ts";
import type { VerifyCode } from "../../core/errors.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { maskTexts } from "../../core/files/mask.ts";
import type { WaiverRecord } from "../../core/model/events.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { Trace } from "../../core/trace/trace.ts";
import { isFinished } from "../../core/workflow/intent.ts";
import { describeCheck, digestOfCheck } from "../../memory/rules/kinds.ts";
import { orgCopyProblems, orgLockFile } from "../../memory/rules/org-copy.ts";
import { Runs } from "../checks/runs.ts";
import type { IntentRecord } from "../records/record.ts";
import { listSpaces } from "../records/spaces.ts";
import { traceOf } from "../trace/trace.ts";
import { unapprovedCode } from "./approved-code.ts";
import { type BranchReading, readBranch } from "./branch.ts";
import { commandsOf, runChecks } from "./checks.ts";
import { error, fromCheck, type VerifyFinding, warning } from "./findings.ts";
import { openGapsOf } from "./gaps.ts";
import type { Reading } from "./judge.ts";
import { findingFor } from "./late-changes.ts";
import { auditIntent, isWorkedOn } from "./records.ts";

export interface Verification {
  ok: boolean;
  /** Whether the branch has an intent, and a person approved all of it. */
  approved: boolean;
  /** Which of the commands were to run. */
  commands: "all" | "trusted" | "none";
  base: string | null;
  findings: VerifyFinding[];
  checks: Claim[];
  /** Those that were given outside any intent. */
  waivers: WaiverRecord[];
  /** Those whose records are intact. */
  records: IntentRecord[];
  /** By intent, of those that are not abandoned. */
  traces: Map<string, Trace>;
  /** The rule files that apply, with their texts. */
  rules: Map<string, string>;
}

export async function verifyBranch(
  root: string,
  options: { base?: string; commands: Verification["commands"] },
): Promise<Verification> {
  const branch = await readBranch(root, options.base);
  const { fork, patches, changed, records, intents, own, base } = branch;
  const standards = { fork, configs: [base.config, own.config], gatedOnBase: base.gated };
  // Before any command runs, so that what a command writes is not taken for the branch's code.
  const approval = await auditApproval(branch);
  const proof = await runChecks(
    branch,
    await commandsOf(branch, { isAudit: true }),
    new Runs(root, { afresh: true }),
    options.commands,
  );
  const fix = "Pass --trust where the branch's code may run, or --skip-commands if another job runs it.";

  const traces = new Map<string, Trace>();
  for (const record of records.filter((each) => intents.includes(each.intent) && isWorkedOn(each))) {
    const isPast = isFinished(record.intent) && record.intent !== branch.latest;
    traces.set(record.ref.id, await traceOf(record, ownPartOfBranch(root, record.intent, fork, patches), isPast));
  }

  const findings = [
    ...changed.flatMap((record) => auditIntent(record, standards)),
    ...approval.findings,
    ...[...traces.values()].flatMap(openGapsOf),
    ...own.faults,
    ...rulesTamperedWith(root, own, base),
    ...proof.findings.map(fromCheck),
    ...proof.untrusted.map((each) => ({ ...each, fix })),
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
    approved: approval.approved && findings.every(({ code }) => !WITHOUT_APPROVAL.includes(code)),
    commands: options.commands,
    base: fork,
    findings: maskTexts(findings),
    checks: proof.claims,
    waivers: branch.waivers,
    records,
    traces,
    rules: own.rules,
  };
}

const WITHOUT_APPROVAL: VerifyCode[] = [
  "NOT_APPROVED",
  "NOT_APPROVER",
  "GATE_DEFERRED",
  "DOCUMENT_CHANGED",
  "UNFINISHED",
];

async function auditApproval(branch: BranchReading): Promise<{ approved: boolean; findings: VerifyFinding[] }> {
  const { records, intents, patches, latest, base, own } = branch;
  // A damaged log is an error of its own, and what it approved cannot be told.
  if (branch.changed.some(({ damage }) => damage)) return { approved: false, findings: [] };
  if (!records.some(isWorkedOn)) {
    const isRequired = [base, own].some(({ config }) => config.verify.require === "approval");
    const message = "This branch has no intent, so no person has approved its changes.";
    const finding = isRequired
      ? error("NOT_APPROVED", ".", message, "Do the work under /aidlc.")
      : warning("NOT_APPROVED", ".", message);
    return { approved: false, findings: patches.length > 0 ? [finding] : [] };
  }
  const fix = !latest
    ? "Its intent was abandoned. Take the change out, or run `aidlc restore` and finish the work."
    : intents.every(isFinished)
      ? "A person runs `aidlc approve`, which shows just what changed, and commits the record."
      : "Finish the intent: type /aidlc.";
  const findings = (await unapprovedCode(branch, intents)).map((file) => findingFor(file, fix));
  return { approved: latest !== undefined && findings.length === 0, findings };
}

function rulesTamperedWith(root: string, own: Reading, base: Reading): VerifyFinding[] {
  const kept = new Set(own.checks.map(digestOfCheck));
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
      .filter((check) => !kept.has(digestOfCheck(check)))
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
