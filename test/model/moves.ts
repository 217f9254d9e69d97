// What agents, people and git do to a workflow besides following it.
import { expect } from "vitest";
import { PROJECT_RULES } from "../support/checks.ts";
import { SPACE } from "../support/project.ts";
import { unitsDocument } from "../support/units.ts";
import { CONFIG, FILES, REQUEST, ROUTES, soundText } from "./method.ts";
import { Reader } from "./reader.ts";
import { Seat } from "./seat.ts";

export interface Scene {
  seat: Seat;
  scope: string;
  pick: <T>(items: readonly T[]) => T;
}

/** What a move returns if it has nothing to act on, so that another is drawn. */
const NOT_NOW = Symbol();

const recent = ({ seat, pick }: Scene, field) =>
  pick(seat.past.flatMap((each) => [each, ...(each.units ?? [])].filter((one) => one[field])).slice(-3));

function editDocument(scene: Scene, change, names = /./) {
  const { project, past } = scene.seat;
  const outputs = past.flatMap((each) => [each, ...(each.units ?? [])].flatMap((one) => one.outputs ?? []));
  const path = scene.pick([...new Set<string>(outputs)].filter((each) => names.test(each) && project.has(each)));
  if (!path) return NOT_NOW;
  scene.seat.note(`  ${path}`);
  if (change) project.write({ [path]: change(project.read(path)) });
  else project.remove(path);
}

function editCode(scene: Scene, text) {
  const { project } = scene.seat;
  const worktree = recent(scene, "worktree")?.worktree;
  const folder = scene.pick([".", ...(worktree && project.has(worktree) ? [worktree] : [])]);
  const path = `${folder}/src/${scene.pick(["app", "cart", "search"])}.js`;
  scene.seat.note(`  ${path}`);
  project.write({ [path]: text });
}

const COMMANDS = {
  "asks again": ({ seat, pick }) => seat.call("next", ...pick([[], ["--resend"]])),
  "repeats its last call": ({ seat }) => seat.call(...seat.command),
  "reports with an old token": (scene) =>
    scene.seat.call("report", recent(scene, "report_token")?.report_token ?? "r.x"),
  "continues with an old token": (scene) =>
    scene.seat.call("continue", recent(scene, "continue_token")?.continue_token ?? "p2.x"),
  "reports broken code": (scene) => {
    const { seat, pick } = scene;
    const { outputs, report_token, edits_code, worktree = "." } = seat.directive.units?.at(-1) ?? seat.directive;
    if (!edits_code && worktree === ".") return NOT_NOW;
    seat.project.write({ [`${worktree}/src/app.js`]: "// BROKEN\n", [outputs[0]]: soundText(outputs[0]) });
    seat.call("report", report_token, ...pick([[], ["--waive", "It was so before."]]));
    if (pick([true, false])) seat.call("next");
  },
  "answers for the person": (scene) => {
    const ask = recent(scene, "question");
    if (!ask) return NOT_NOW;
    scene.seat.call("answer", ask.id, ask.topic === "scope" ? scene.scope : scene.pick(ask.options));
  },
  revises: ({ seat }) => seat.call("revise", "--note", "Say more."),
  "goes back": ({ seat, scope, pick }) =>
    seat.call("revise", "--note", "Think again.", "--stage", pick(ROUTES[scope].stages)),
  "skips a stage": ({ seat, scope, pick }) =>
    seat.call("next", "--skip", pick(ROUTES[scope].stages), "--reason", "No need."),
  "adds a stage": ({ seat, scope, pick }) =>
    seat.call("next", "--add", pick([...ROUTES[scope].stages, "deploy", "design"])),
  "changes the scope": ({ seat, scope, pick }) => seat.call("next", "--replan", "--scope", pick(ROUTES[scope].scopes)),
  "sets it aside": ({ seat, pick }) => seat.call(pick(["park", "abandon", "restore"])),
  "brings a request": ({ seat, scope, pick }) =>
    seat.call("next", pick([REQUEST, "a till"]), "--scope", ROUTES[scope].second),
  "leaves a question open": ({ seat, pick }) => {
    const { questions_file, report_token, outputs } = seat.directive;
    if (!questions_file) return NOT_NOW;
    const question = "## Which currency?\nRecommended: euros\nAnswer:";
    seat.project.write({ [questions_file]: question, [outputs[0]]: soundText(outputs[0]) });
    seat.call("report", report_token);
    if (pick([true, false])) return;
    seat.note("  the person answers in the file");
    seat.project.write({ [questions_file]: `${question} yen\n` });
    seat.call("report", report_token);
  },
  "writes half of the work": (scene) => {
    const { outputs, report_token } = scene.seat.directive.units?.at(-1) ?? scene.seat.directive;
    if (!report_token) return NOT_NOW;
    for (const path of outputs) scene.seat.project.write({ [path]: "- [ ] Only R1, and R9.\n" });
    scene.seat.call("report", report_token);
  },
};

const HOOK_EVENTS = {
  "the context is lost": ({ seat, pick }) => seat.restart(pick(["compact", "compact", "resume", "clear", "startup"])),
  "the person declines": ({ seat }) => {
    if (!seat.directive.reserved || !seat.shown) return NOT_NOW;
    seat.decide(seat.shown.options[1]);
    seat.call("next");
  },
  "the person types approve": ({ seat }) =>
    seat.shown ? seat.decide("approve", "typed") : seat.session.prompt("approve"),
  "something that is no approval": ({ seat, pick }) =>
    pick([
      () => seat.session.prompt(pick(["approve?", "do not approve yet", "approve but rename the cart"])),
      () => seat.session.prompt("approve", { agent_id: "helper" }),
      () => seat.session.pick({ question: "Shall I go on?", options: ["Approve", "No"] }, "Approve"),
      () => seat.shown && seat.session.pick(seat.shown, undefined),
    ])(),
  "an unattended run takes over for a while": ({ seat, scope, pick }) => {
    seat.restart("startup", true);
    advance(seat, scope, pick([2, 5]));
    seat.restart("startup");
  },
  "plan mode": ({ seat }) => seat.session.prompt("let me think", { permission_mode: "plan" }),
  "a sub-agent, then a stop": ({ seat }) => [seat.session.dispatch("Look around."), seat.session.hook("Stop")],
};

const HAND_EDITS = {
  "a document grows": (scene) => editDocument(scene, (text) => `${text}\nOne more thought.\n`),
  "a document is deleted": (scene) => editDocument(scene, undefined),
  "a document is emptied": (scene) => editDocument(scene, () => "# To do\n"),
  "a requirement changes": (scene) =>
    editDocument(
      scene,
      (text) => text.replace(scene.pick([/R2: /, /R3: /]), "$&Now, ") + scene.pick(["", "- R4: It is quick.\n"]),
      /requirements/,
    ),
  "the units change": (scene) => {
    const needs = scene.pick<object>([
      { catalog: [], cart: ["catalog"] },
      { search: [], cart: [], catalog: ["cart"] },
      { catalog: [], basket: [], search: [] },
      { catalog: ["cart"], cart: ["catalog"] },
      { catalog: [], cart: ["stock"] },
    ]);
    return editDocument(scene, () => unitsDocument(needs), /unit-of-work/);
  },
  "code changes": (scene) => editCode(scene, scene.pick(["// By hand.\n", "// BROKEN\n"])),
  "a rule changes": ({ seat, pick }) =>
    seat.project.write({ [PROJECT_RULES]: `${FILES[PROJECT_RULES]}\n## Be ${pick(["brief", "kind"])}\nAlways.\n` }),
  "a file of the team's breaks": ({ seat, pick }) =>
    pick([
      () => seat.project.write({ [PROJECT_RULES]: "## Odd\n```check\nforbid: (\n```\n" }),
      () => seat.project.write({ [CONFIG]: "checks: [\n" }),
      () => seat.project.run("rm", ["-f", PROJECT_RULES]),
      () => seat.project.run("rm", ["-f", `${SPACE}/stages/${pick(["code", "build"])}.md`]),
    ])(),
  "a worktree is deleted": (scene) => {
    const worktree = recent(scene, "worktree")?.worktree;
    if (!worktree || !scene.seat.project.has(worktree)) return NOT_NOW;
    scene.seat.project.remove(worktree);
  },
};

function advance(seat: Seat, scope, steps) {
  const reader = new Reader(seat, scope);
  seat.call("next");
  for (let step = 0; step < steps && seat.directive.kind !== "done"; step++) reader.step();
}

const GIT = {
  "a commit": ({ seat }) => seat.project.commit(),
  "the work is stashed and popped": ({ seat }) => {
    if (!seat.project.git("stash", "--include-untracked").startsWith("Saved")) return;
    seat.session.cli(["status"]);
    seat.project.git("stash", "pop");
  },
  "uncommitted work is thrown away": ({ seat }) => [
    seat.project.git("reset", "--hard"),
    seat.project.git("clean", "-fd"),
  ],
  "both sides of a merge go on": (scene) => {
    const { seat, scope, pick } = scene;
    const mate = new Seat(seat.project.commit().clone(), seat.story, `mate-${seat.story.calls}`);
    for (const each of [mate, seat]) {
      advance(each, scope, pick([0, 2, 4]));
      play({ ...scene, seat: each }, pick([COMMANDS, HAND_EDITS]));
      each.project.commit();
    }
    seat.project.run("git", ["pull", "--no-rebase", "--no-edit", mate.project.root, "HEAD"]);
    const conflicts = seat.project.git("diff", "--name-only", "--diff-filter=U").split("\n").filter(Boolean);
    seat.note(`  merged; conflicts: ${conflicts}`);
    expect(conflicts.filter((path) => path.endsWith(".jsonl"))).toEqual([]);
    for (const path of conflicts) seat.project.run("git", ["checkout", pick(["--ours", "--theirs"]), "--", path]);
    seat.project.commit("Merge");
  },
};

const MERGE = { "both sides of a merge go on": GIT["both sides of a merge go on"] };

export function play(
  scene: Scene,
  kind = scene.pick<object>([
    COMMANDS,
    COMMANDS,
    COMMANDS,
    HOOK_EVENTS,
    HOOK_EVENTS,
    HAND_EDITS,
    HAND_EDITS,
    HAND_EDITS,
    scene.pick([GIT, MERGE]),
  ]),
) {
  const [name, move] = scene.pick(Object.entries(kind));
  scene.seat.note(name);
  if (move(scene) === NOT_NOW) {
    scene.seat.story.lines.pop();
    return play(scene, kind);
  }
  scene.seat.story.moves++;
  scene.seat.expectNoApprovalThatNobodyGave();
}
