// The checks that a report has to pass, and what the conductor is told when they do not, or not yet.
import { WorkflowError } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import type { Finding } from "../../core/model/checks.ts";
import type { Message } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { listSome, oneLine, shellWord } from "../../core/text/phrases.ts";
import type { Command } from "../../core/workflow/command.ts";
import { progressOf, stagesBefore } from "../../core/workflow/intent.ts";
import { checksInForce } from "../checks/sources.ts";
import type { Site } from "../checks/stage-checks.ts";
import { StillRunning } from "../checks/still-running.ts";
import type { Call } from "./call.ts";
import type { StageWork } from "./stage-work.ts";

const MOST_WAIVED = 40;
const MOST_SHOWN = 10;

const needsTests = ({ checks }: Stage) => checks.includes("test") || checks.includes("failing-test");

export async function prove(
  { root, session }: Call,
  { record, stage, bundle }: StageWork,
  afresh: boolean,
  site?: Site,
) {
  const checks = await checksInForce(root, bundle.files, stage);
  const configured = stage.checks.length > 0 ? (await loadConfig(root)).checks : {};
  const project = configured ?? (await import("../checks/detect.ts")).detectChecks(root);
  const hasTests = [project, ...Object.values(project.packages ?? {})].some(({ test }) => test);
  const untested =
    needsTests(stage) && !hasTests
      ? [{ rule: "test", outcome: "not-run", note: "no test command is known" } as const]
      : [];
  // The usual case costs no look at git.
  if (checks.length === 0 && Object.keys(project).length === 0)
    return { results: untested, findings: [], patchId: undefined };

  const { proveStage } = await import("../checks/stage-checks.ts");
  const proof = await proveStage({
    record,
    stage,
    checks,
    project,
    detected: !configured,
    unattended: session.unattended,
    afresh,
    site,
  });
  return "kind" in proof ? proof : { ...proof, results: [...proof.results, ...untested] };
}

export function waiverOf(findings: Finding[], reason: string): Command {
  const waived = findings.slice(0, MOST_WAIVED).map(({ id, message }) => ({ id, message }));
  return { type: "Propose", proposal: { topic: "waiver", findings: waived, reason } };
}

/** Checks see the code in every stage, but the guard lets only some stages change it. */
function wayToCode({ record: { intent }, stage }: StageWork): string | undefined {
  if (stage.edits_code || intent.plan.settings.guard !== "deny") return undefined;
  const author = stagesBefore(intent, stage).findLast(
    ({ slug, edits_code }) => edits_code && progressOf(intent, slug).attempt > 0,
  );
  const way = author
    ? `run \`aidlc revise --stage ${shellWord(author.slug)} --note 'Make the failing checks pass.'\``
    : "ask the person to mend it";
  return `This stage may not edit code: if the fault is there, ${way}.`;
}

export function refusal(work: StageWork, findings: Finding[], token: string, unattended: boolean): WorkflowError {
  const [first] = findings;
  const lines = findings.map(({ message, output }, index) => (output && index < 2 ? `${message}\n${output}` : message));
  const fix = [
    `Mend the work, then run \`aidlc report ${token}\`.`,
    wayToCode(work),
    findings.some(({ command }) => command) && "If only the environment was at fault, add --rerun.",
    unattended
      ? "If it cannot be mended, stop and say so: no person is here to waive it."
      : "If it cannot or should not be mended, add --waive '<reason>' to ask the person.",
  ];
  return new WorkflowError({
    code: "CHECK_FAILED",
    message: listSome(lines, MOST_SHOWN, "\n"),
    fix: fix.filter(Boolean).join(" "),
    file: first?.file,
    line: first?.line,
    findings,
  });
}

/** Any other error than a command that is still running is thrown on. */
export function waitFor(error: unknown): Message {
  if (!(error instanceof StillRunning)) throw error;
  const message = `\`${oneLine(error.command)}\` is still running. Leave the code as it is, and run \`aidlc next\` to wait for it.`;
  return { kind: "wait", message };
}
