// The usual size and ten times it, one dimension at a time. `npm run bench -- size <text>` takes the tables so named.
import { cpSync, readdirSync } from "node:fs";
import { Log } from "../../core/files/log.ts";
import { eventsDir, LOCAL } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { IntentRecord } from "../../engine/records/record.ts";
import { SPACE } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { type Call, commandCall, hookCall, measure } from "./measure.ts";
import { kind, rulesOf, SILENT, tools } from "./scenes.ts";
import { savePoint, scratchProject } from "./scratch.ts";

/** A call to time from the state that its project is in when it is yielded. */
type Case = [what: string, call: Call];

const START = ["next", "fix the first page", "--scope", "bugfix"];
const INTENTS = `${SPACE}/intents`;
const HISTORY = "250101-past-";
const CODE = { "src/m1.js": "export const n = 1;\n" };

const next = (session) => commandCall(session, ["next"], kind("(?:load-steering|run-stage)"));
const editGuard = (session) => hookCall(session, "PreToolUse", tools(session).edit);

/** Copies of one bug fix that ran to its end. */
function* intents(count: number): Generator<Case> {
  const project = scratchProject(CODE);
  const past = Session.started(project, "past");
  const [{ intent }] = runScripted(past, past.call(...START));
  past.hook("SessionEnd");
  for (let n = 1; n < count; n++) {
    cpSync(project.path(`${INTENTS}/${intent}`), project.path(`${INTENTS}/${HISTORY}${n}`), { recursive: true });
  }
  project.remove(`${INTENTS}/${intent}`);
  const session = Session.started(project.commit());
  yield ["starting an intent", commandCall(session, START, kind("load-steering"))];
  session.follow(session.call(...START));
  yield ["next", next(session)];
  yield ["status", commandCall(session, ["status"], /running/)];
  yield ["hook before an edit", editGuard(session)];
  yield ["status outside a session", { project, args: ["status"], prints: /running/ }];
}

/** One stage whose rules were delivered again and again. */
async function* events(count: number): AsyncGenerator<Case> {
  const session = Session.started(scratchProject(CODE));
  const { root } = session.project;
  const ref = { space: "default", id: session.follow(session.call(...START)).intent };
  const logged = new IntentRecord(root, ref).events;
  const delivery = logged.findLast(({ type }) => type === "RulesDelivered");
  await new Log(root, eventsDir(ref), IntentEvent).append(() => Array(count - logged.length).fill(delivery));
  yield ["next", next(session)];
  yield ["status", commandCall(session, ["status"], /running/)];
  yield ["hook before an edit", editGuard(session)];
}

function* rules(kib: number): Generator<Case> {
  // The shipped rules count towards the limit of 1 MiB too.
  const text = rulesOf((kib - 4) * KIB);
  const session = Session.started(scratchProject({ ...CODE, [`${SPACE}/memory/project.md`]: text }));
  const first = session.call(...START);
  yield ["next", next(session)];
  yield ["continue", commandCall(session, ["continue", first.continue_token], kind("load-steering"))];
  yield ["hook before an edit", editGuard(session)];
}

function* files(count: number): Generator<Case> {
  const paths = Array.from({ length: count - 1 }, (_, n) => `src/d${Math.floor(n / 100)}/m${n}.js`);
  const project = scratchProject(CODE);
  project.git("config", "gc.auto", "0");
  project.write(Object.fromEntries(paths.map((path, n) => [path, `export const n = ${n % 100};\n`]))).commit();
  const session = Session.started(project);
  yield ["idle hook before a command", hookCall(session, "PreToolUse", tools(session).shell, SILENT)];
  // git rereads each file that is as young as its index, which a checkout in use has few of.
  project.git("update-index", "--refresh", "--force-write-index");
  yield ["starting an intent", commandCall(session, START, kind("load-steering"))];
  const rules = session.call(...START);
  yield ["continue", commandCall(session, ["continue", rules.continue_token], kind("run-stage"))];
  const stage = session.follow(rules);
  yield ["next", next(session)];
  yield ["prompt hook", hookCall(session, "UserPromptSubmit", { prompt: "Why is the first page short?" })];
  project.write({ "src/m1.js": "export const n = 2;\n" });
  session.finish(stage);
  yield ["next at a gate", commandCall(session, ["next"], /"topic":"gate"/)];
}

const DIMENSIONS = [
  { table: "Intents", cases: intents, sizes: [50, 500], unit: "intents" },
  { table: "Events in an intent", cases: events, sizes: [1000, 10_000], unit: "events" },
  { table: "Length of the rules", cases: rules, sizes: [100, 1024], unit: "KiB" },
  { table: "Files in the repository", cases: files, sizes: [10_000, 100_000], unit: "files" },
];

/** What a call may change. The caches stay as the first, dropped run leaves them. */
const changing = ({ project }: Call) =>
  [LOCAL, INTENTS]
    .filter((folder) => project.has(folder))
    .flatMap((folder) => readdirSync(project.path(folder)).map((name) => `${folder}/${name}`))
    .filter((path) => path !== `${LOCAL}/cache` && !path.includes(HISTORY));

export default async function* size([only = ""]: string[]) {
  for (const { table, cases, sizes, unit } of DIMENSIONS) {
    if (!table.toLowerCase().includes(only.toLowerCase())) continue;
    const rows = [];
    for (const amount of sizes) {
      let order = 0;
      for await (const [what, call] of cases(amount)) {
        const rewind = savePoint(call.project, () => changing(call));
        rows.push({
          ...measure(`${amount.toLocaleString("en")} ${unit}: ${what}`, call, rewind),
          table,
          order: order++,
        });
      }
    }
    yield* rows.sort((a, b) => a.order - b.order);
  }
}
