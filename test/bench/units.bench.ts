// Large work: 200 units and 2,000 requirements through the shipped construction stages, with one gate for all units.
import { Log } from "../../core/files/log.ts";
import { eventsDir, outputsOf } from "../../core/layout.ts";
import { formatBytes, LIMITS } from "../../core/limits.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { stagesOf } from "../../core/workflow/intent.ts";
import { IntentRecord } from "../../engine/records/record.ts";
import { SPACE } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { commandCall, hookCall, time, timeRow } from "./measure.ts";
import { atMost } from "./rows.ts";
import { scratchProject } from "./scratch.ts";

const [UNITS, REQUIREMENTS_EACH] = [200, 10];
/** Twice the budget of a step. */
const BUDGET = 5;

const range = (length) => Array.from({ length }, (_, n) => n);
const nameOf = (n) => `part-${n}`;
const idsOf = (n) => range(REQUIREMENTS_EACH).map((k) => `R${n * REQUIREMENTS_EACH + k + 1}`);

const REQUIREMENTS = range(UNITS)
  .flatMap(idsOf)
  .map((id) => `- ${id}: An order of this kind is accepted once, and a repeat of it gives the first answer again.\n`)
  .join("");

/** A tree in which each unit has three dependents. */
const UNITS_DOCUMENT = [
  "```yaml\nunits:",
  ...range(UNITS).map(
    (n) => `  - name: ${nameOf(n)}\n    depends_on: [${n > 0 ? nameOf(Math.floor((n - 1) / 3)) : ""}]`,
  ),
  "```",
  ...range(UNITS).map((n) => `\n## ${nameOf(n)}\n\nDelivers ${idsOf(n).join(", ")}. Owns src/${nameOf(n)}/.`),
].join("\n");

const SCOPE = `---
stages: [requirements-analysis, units-generation, functional-design, nfr-requirements, nfr-design, infrastructure-design, code-generation, build-and-test]
gates: phase
---
Large work.
`;

/** Logs the first `count` units as built and reviewed, as the conductor's commands would have in an hour of CPU. */
async function skipAhead({ project }: Session, id: string, count: number) {
  const ref = { space: "default", id };
  const record = new IntentRecord(project.root, ref);
  const delivery = record.events.findLast(({ type }) => type === "RulesDelivered");
  const steps = stagesOf(record.intent).filter(
    ({ slug, unit }) => Number(unit?.slice(5)) < count && record.intent.progress[slug]?.status !== "done",
  );
  const events = steps.flatMap((step) => {
    const [at, paths] = [{ stage: step.slug, attempt: 1 }, outputsOf(ref, step)];
    project.write(Object.fromEntries(paths.map((path) => [path, `What ${step.slug} found.\n`])));
    const outputs = paths.map((path) => ({ path, digest: record.documents(path) }));
    return [
      { ...delivery, ...at },
      { type: "StageReported", ...at, outputs, checks: [] },
      { type: "ReviewReported", ...at, round: 1, open: [] },
    ];
  });
  await new Log(project.root, eventsDir(ref), IntentEvent).append(() => events as IntentEvent[]);
}

export default async function* () {
  const project = scratchProject({ [`${SPACE}/scopes/large.md`]: SCOPE });
  const session = Session.started(project);
  const until = (directive, stop) => runScripted(session, directive, stop).at(-1);
  const next = (when, prints = /"kind":"load-steering"/) =>
    timeRow(`next ${when}`, time(commandCall(session, ["next"], prints)), BUDGET);

  const first = session.begin("large", "an ordering system");
  const cut = until(session.finish(first, REQUIREMENTS), ({ stage }) => stage === "units-generation");
  const slice = until(session.finish(cut, UNITS_DOCUMENT), ({ unit }) => unit);
  yield next("in the first slice");

  session.pick(
    until(slice, ({ topic }) => topic === "unit-gates"),
    "One gate for all",
  );
  project.commit();
  until(session.next(), ({ kind }) => kind === "invoke-swarm");
  yield next("with three units out");

  await skipAhead(session, first.intent, UNITS - 1);
  const last = session.next();
  if (last.unit !== nameOf(UNITS - 1)) throw new Error(`The last unit should be next: ${JSON.stringify(last)}`);
  yield next("at the last unit, after 3,000 events");
  const edit = {
    tool_name: "Edit",
    tool_input: { file_path: project.path("src/a.js"), old_string: "1", new_string: "2" },
  };
  yield timeRow("The edit guard there", time(hookCall(session, "PreToolUse", edit, /deny/)));
  const rules = session.call("next");
  yield timeRow(
    "continue to run-stage there",
    time(commandCall(session, ["continue", rules.continue_token], /run-stage/)),
  );

  until(session.next(), () => false);
  const longest = Math.max(...session.printed.map((line) => Buffer.byteLength(line)));
  yield atMost(`Longest of ${session.printed.length} directives, up to done`, longest, LIMITS.directive, formatBytes);
}
