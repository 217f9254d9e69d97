import { chmodSync, renameSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { Project, tempProject } from "../support/project.ts";
import { machine } from "./support/agent.ts";

const JOB = "Fix the redirect loop on the login page";
const SHARING = { "aidlc/config.yaml": "sessions: { share: true }\n" };
const eventually = (look) => vi.waitFor(look, { timeout: 60_000, interval: 100 });

/** Two people's machines, and the bare repository between them. */
function team(files = SHARING) {
  const remote = new Project();
  remote.git("clone", "--bare", tempProject(files).root, ".");
  const [here, there] = [machine(remote.clone()), machine(remote.clone())];
  const refs = () => remote.git("for-each-ref", "--format=%(refname)", "refs/aidlc").split("\n").filter(Boolean);
  const claims = () => refs().map((ref) => JSON.parse(remote.git("log", "--format=%B", ref)));
  return { remote, here, there, refs, claims };
}

/** Exchanges that hooks have started go on by themselves, and must be over before their folders are removed. */
function awaitExchangesOf({ project }) {
  const isRunning = () =>
    project
      .run("sh", ["-c", 'ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -cF "$0"', project.root], { cwd: ".." })
      .stdout.trim() !== "0";
  onTestFinished(() => eventually(() => expect(isRunning()).toBe(false)));
}

test("a purpose travels to a teammate's clone by itself, and warns there in the middle of a turn", async () => {
  const { remote, here, there, refs, claims } = team();
  for (const each of [here, there]) awaitExchangesOf(each);
  const second = there.agent().start();
  const first = here.agent().start();
  first.transcript.branch = "login";
  expect(first.declare(JOB).edit("src/app.js").stdout).toBe("");

  const author = "Test <test@example.com>";
  await eventually(() =>
    expect(claims()).toEqual([{ purpose: JOB, branch: "login", author, time: expect.any(String) }]),
  );
  expect(remote.git("ls-tree", refs()[0])).toBe("");

  second.declare("Stop the endless login redirect");
  const warning = `${first.id.slice(0, 8)} (similarity 0.50, last active just now, branch login, clone of ${author}): "${JOB}"`;
  await eventually(() => expect(second.edit("src/app.js").context).toContain(warning));
  expect(second.prompt("Go on").stdout).toBe("");

  await eventually(() => expect(claims()).toHaveLength(2));
  expect(first.json("claims", "sync")).toEqual({ received: 1, sent: 0, removed: 0 });
  expect(first.json("sessions").sessions.map(({ source }) => source)).toEqual(["claim", "declaration"]);
  expect(here.project.git("status", "--short") + here.project.git("for-each-ref", "refs/aidlc")).toBe("");
});

test("claims hold no secret and expire, and what is not a claim is left alone", () => {
  const { remote, here, there, refs, claims } = team();
  const old = here.agent();
  old.transcript.at = new Date(Date.now() - 3 * 3_600_000);
  expect(old.declare(`${JOB} with password=hunter2hunter2`).json("claims", "sync")).toMatchObject({ sent: 1 });
  expect(claims()[0].purpose).toMatch(/^Fix the redirect(?!.*hunter2)/);
  remote.git("update-ref", "refs/aidlc/claims/other", "main");
  const reader = there.agent();
  expect(reader.json("claims", "sync")).toEqual({ received: 1, sent: 0, removed: 0 });

  there.project.write({ "aidlc/config.yaml": "sessions: { share: true, window_hours: 2 }\n" });
  expect(reader.json("sessions").sessions).toEqual([]);
  expect(reader.json("claims", "sync")).toEqual({ received: 0, sent: 0, removed: 1 });
  expect(refs()).toEqual(["refs/aidlc/claims/other"]);
});

test("no hook waits for a remote that hangs, and one that is gone costs nothing", async () => {
  const { remote, here, claims } = team();
  const { project, agent } = here;
  awaitExchangesOf(here);
  const held = 'while [ -d .git ] && [ ! -e .git/released ]; do sleep 0.1; done; exec git upload-pack "$@"';
  chmodSync(project.write({ ".git/held": `#!/bin/sh\n${held}\n` }).path(".git/held"), 0o755);
  project.git("config", "remote.origin.uploadpack", ".git/held");

  const rival = agent().declare(JOB);
  const me = agent().declare(JOB);
  expect(me.prompt("Go on").context).toContain(rival.id.slice(0, 8));
  expect(me.cli(["sessions"]).stdout).toContain("Nothing has been exchanged with origin yet");
  project.write({ ".git/released": "" });
  await eventually(() => expect(claims()).toHaveLength(2));

  renameSync(remote.path("objects"), remote.path("gone"));
  expect(me.json("claims", "sync")).toMatchObject({
    code: "GIT_FAILED",
    fix: expect.stringContaining("git ls-remote origin"),
  });
  expect(me.cli(["sessions"]).stdout).toContain("The last exchange with origin failed just now");
  expect(me.declare("Rotate the keys").prompt("Go on").stdout).toBe("");
  expect(project.has("aidlc/.local/hook-failures.json")).toBe(false);
});

test("nothing is sent without opting in, or to anything but a remote of the clone", () => {
  const { remote, here, refs } = team({} as never);
  const me = here.agent().start().declare(JOB);
  me.prompt("Go on");
  expect(me.json("claims", "sync")).toMatchObject({ code: "BAD_CONFIG", fix: expect.stringContaining("share: true") });
  here.project.write({ "aidlc/config.yaml": "sessions: { share: true, remote: elsewhere }\n" });
  here.project.git("clone", "--bare", remote.root, "elsewhere");
  expect(me.json("claims", "sync")).toMatchObject({
    code: "BAD_CONFIG",
    message: expect.stringContaining('"elsewhere", which this clone does not have'),
  });
  expect(refs()).toEqual([]);
});
