// The design's budgets. `npm run bench -- budgets <text>` takes only the times whose name holds the text.
import { KIB } from "../../core/limits.ts";
import { Project, SPACE, scopeFile, stageFile } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { Transcript } from "../support/transcripts.ts";
import { byteRows, changeRows, lifecycleRows } from "./byte-budgets.ts";
import { type Call, commandCall, hookCall, measure } from "./measure.ts";
import { OPENSPEC_STATUS, openSpecStatus } from "./peers/openspec.ts";
import { kind, rulesOf, SILENT, tools } from "./scenes.ts";
import { savePoint, scratchFolder, scratchProject } from "./scratch.ts";

/** As multiples of bare Node. */
const BUDGET = { idleToolHook: 1.5, hook: 2.5, step: 3, start: 5 };

/** A call to time from the state that its project is in when it is yielded. */
type Case = [what: string, budget: number, call: Call];

const uncached = (call: Call) => ({ ...call, env: { ...call.env, NODE_DISABLE_COMPILE_CACHE: "1" } });

const CODE = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`src/m${n}.js`, `export const n = ${n};\n`]));
const sessionWith = (files = {}) => Session.started(scratchProject({ ...CODE, ...files }));

/** Every event that `init` installs a hook for. */
function* hooks(state: string, session: Session, toolBudget: number, brief: RegExp): Generator<Case> {
  const { shell, read, edit, dispatch } = tools(session);
  const toolHook = (what, event, fields, prints?): Case => [
    `${state} hook: ${what}`,
    toolBudget,
    hookCall(session, event, fields, prints),
  ];
  const hook = (what, event, fields = {}): Case => [
    `${state} hook: ${what}`,
    BUDGET.hook,
    hookCall(session, event, fields),
  ];
  yield toolHook("before a command", "PreToolUse", shell, SILENT);
  yield toolHook("after a command", "PostToolUse", { ...shell, tool_response: { stdout: "src/m1.js:1:export" } });
  yield toolHook("after a failed command", "PostToolUseFailure", { ...shell, error: "Exit code 2\ngrep: src: denied" });
  yield toolHook("after a read", "PostToolUse", read);
  yield toolHook("before an edit", "PreToolUse", edit, SILENT);
  yield toolHook("after an edit", "PostToolUse", edit);
  yield toolHook("before a dispatch", "PreToolUse", dispatch, brief);
  yield hook("session start", "SessionStart", { source: "startup" });
  yield hook("prompt", "UserPromptSubmit", { prompt: "Why does the first page skip two items?" });
  yield hook("stop", "Stop");
  yield hook("before compaction", "PreCompact");
  yield hook("session end", "SessionEnd");
}

function* bugFix(): Generator<Case> {
  const session = sessionWith();
  const { project } = session;
  yield* hooks("Idle", session, BUDGET.idleToolHook, SILENT);
  const idleHook = hookCall(session, "PreToolUse", tools(session).shell, SILENT);
  yield ["Idle hook: before a command, with no code cache", BUDGET.idleToolHook, uncached(idleHook)];

  const start = commandCall(session, ["next", "fix the first page", "--scope", "bugfix"], kind("load-steering"));
  yield ["Starting an intent on the trunk", BUDGET.start, start];
  project.write({ "tickets/7.md": "# The first page is empty\n\nIt starts at 1.\n" }).commit();
  const proposed = ["next", "upgrade zod", "--propose", "change", "--reason", "an upgrade"];
  yield ["Starting an intent from a proposal", BUDGET.start, commandCall(session, proposed, kind("load-steering"))];
  const fromTicket = commandCall(session, ["next", "tickets/7.md", "--scope", "bugfix"], kind("load-steering"));
  yield ["Starting an intent from a ticket's file", BUDGET.start, fromTicket];
  project.git("switch", "--create", "fix");
  project.write({ "src/m2.js": "export const n = 20;\n" }).commit();
  yield ["Starting an intent on a branch", BUDGET.start, start];

  const { continue_token } = session.call(...start.args);
  yield ["continue", BUDGET.step, commandCall(session, ["continue", continue_token], kind("run-stage"))];
  const stage = session.call("continue", continue_token);
  const next = commandCall(session, ["next"], kind("(?:load-steering|run-stage)"));
  yield ["next", BUDGET.step, next];
  yield ["next, with no code cache", BUDGET.step, uncached(next)];
  yield ["status", BUDGET.step, commandCall(session, ["status"], /running/)];
  yield* hooks("Working", session, BUDGET.hook, /AIDLC_DISPATCH_RULES_END/);

  project.write({ "src/m3.js": "export const n = 30;\n" });
  const gate = session.finish(stage);
  yield ["next at a gate", BUDGET.step, commandCall(session, ["next"], new RegExp(`"id":"${gate.id}","topic":"gate"`))];
  yield ["Gate hook: refusing an edit", BUDGET.hook, hookCall(session, "PreToolUse", tools(session).edit, /"deny"/)];
  const approval = hookCall(session, "UserPromptSubmit", { prompt: "approve" }, /recorded your approval/);
  yield ["Gate hook: recording an approval", BUDGET.hook, approval];
}

function* sharedCheckout(): Generator<Case> {
  const first = sessionWith();
  first.begin("change", "add one");
  first.project.write({ "src/m1.js": "export const n = 10;\n" });
  const second = Session.started(first.project, "second", "200");
  second.begin("change", "add another");
  const edit = (session: Session) => hookCall(session, "PreToolUse", tools(session).edit);
  yield ["Shared checkout: before an edit, in one's own turn", BUDGET.hook, edit(second)];
  const before = (tool_name: string, tool_input) => hookCall(first, "PreToolUse", { tool_name, tool_input });
  const newFile = { file_path: first.project.path("src/new.js"), content: "x" };
  yield ["Shared checkout: before an edit, in another's turn", BUDGET.hook, before("Write", newFile)];
  yield ["Shared checkout: before a command that only reads", BUDGET.hook, before("Bash", { command: "git status" })];
  yield ["Shared checkout: before a command that takes the turn", BUDGET.hook, before("Bash", { command: "npm test" })];
}

function* ungated(): Generator<Case> {
  const session = sessionWith({
    [`${SPACE}/stages/first.md`]: stageFile({ outputs: ["first.md"], gate: false }),
    [`${SPACE}/stages/second.md`]: stageFile({ outputs: ["second.md"], gate: false, requires: ["first"] }),
    [`${SPACE}/scopes/ungated.md`]: scopeFile(["first", "second"]),
  });
  const { outputs, report_token } = session.begin("ungated");
  session.project.write({ [outputs[0]]: "The work is described here.\n" });
  yield [
    "report with no gate or check",
    BUDGET.step,
    commandCall(session, ["report", report_token], /"stage":"second"/),
  ];
}

/** The most that the shipped method puts behind a step: every earlier stage's events and documents. */
function* lastStage(): Generator<Case> {
  const session = sessionWith();
  const stages = session.project.json("compile", "--scope", "enterprise").stages;
  const isLast = ({ kind, stage }) => kind === "run-stage" && stage === stages.at(-1).slug;
  runScripted(session, session.begin("enterprise"), isLast);
  const late = (what) => `${what} in the lifecycle's last stage`;
  yield [late("next"), BUDGET.step, commandCall(session, ["next"], kind("load-steering"))];
  const { continue_token } = session.call("next");
  yield [late("continue"), BUDGET.step, commandCall(session, ["continue", continue_token], kind("run-stage"))];
  yield [late("status"), BUDGET.step, commandCall(session, ["status"], /running/)];
  yield [late("Working hook: before an edit,"), BUDGET.hook, hookCall(session, "PreToolUse", tools(session).edit)];
}

/** Each `status` finds 1 MiB that it has not read, after the 19 MiB that it has. */
function* longTranscript(): Generator<Case> {
  const session = sessionWith();
  const transcript = new Transcript(scratchFolder(), session.project.root).user("/aidlc fix the first page");
  session.prompt("/aidlc fix the first page", { transcript_path: transcript.path });
  session.begin("bugfix");
  const result = [{ type: "tool_result", content: "export const n = 1;\n".repeat(500) }];
  const work = (mebibytes: number) => {
    for (let n = 0; n < mebibytes * 100; n++) transcript.reply(100).user(result);
  };
  work(19);
  session.status();
  work(1);
  yield ["status with a transcript of 20 MiB", BUDGET.step, commandCall(session, ["status"], /200\.0k/)];
}

function* largeRules(): Generator<Case> {
  const session = sessionWith({ [`${SPACE}/memory/project.md`]: rulesOf(100 * KIB) });
  const first = session.call("next", "fix the first page", "--scope", "bugfix");
  const step = (...args) => commandCall(session, args, kind("load-steering"));
  yield ["next with 100 KiB of rules", BUDGET.step, step("next")];
  yield ["continue with 100 KiB of rules", BUDGET.step, step("continue", first.continue_token)];
  session.follow(first);
  const dispatch = hookCall(session, "PreToolUse", tools(session).dispatch, /Module 150/);
  yield ["Working hook: before a dispatch, with 100 KiB of rules", BUDGET.hook, dispatch];
}

export default function* budgets([only = ""]: string[]) {
  const wanted = (what: string) => what.toLowerCase().includes(only.toLowerCase());
  if (!only) {
    const bytes = [byteRows, changeRows, lifecycleRows].flatMap((rowsOf) => rowsOf(new Project(scratchFolder())));
    yield* bytes.map((row) => ({ ...row, table: "Bytes" }));
  }

  let found = wanted(OPENSPEC_STATUS);
  for (const cases of [bugFix, sharedCheckout, ungated, longTranscript, largeRules, lastStage]) {
    for (const [what, budget, call] of cases()) {
      if (!wanted(what)) continue;
      found = true;
      // A copy would make every document look as if it had just been saved. These calls change none.
      const rewind = savePoint(call.project, cases === lastStage ? () => ["aidlc/.local/sessions"] : undefined);
      yield { ...measure(what, call, rewind, budget), table: "Time" };
    }
  }
  if (wanted(OPENSPEC_STATUS)) yield { ...measure(OPENSPEC_STATUS, openSpecStatus(), () => {}), table: "Time" };
  if (!found) throw new Error(`No time has "${only}" in its name.`);
}
