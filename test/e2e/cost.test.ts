import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { TWO_STAGES, tempFolder, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { Transcript } from "../support/transcripts.ts";

const outputs = ({ cost }) => cost.stages.map(({ stage, tokens }) => [stage, tokens?.output]);

test("status and retro give each stage's tokens, sub-agents included, and a clone has the same figures", () => {
  const [project, home] = [tempProject(TWO_STAGES), tempFolder()];
  const session = Session.started(project);
  const transcript = new Transcript(home, project.root).user("An earlier question").reply(5000);
  const type = (words) => {
    session.prompt(words, { transcript_path: transcript.path });
    transcript.user(words);
  };

  type("/aidlc make it work");
  transcript.reply(1);
  const sketch = session.begin("two");
  transcript.reply(1, "in-parts").reply(2, "in-parts").raw('not JSON, "assistant"\n');
  expect(outputs(session.status())).toEqual([["sketch", 3]]);
  const helper = transcript.path.replace(/\.jsonl$/, "/subagents/workflows/one/agent-1.jsonl");
  Object.assign(new Transcript(home, project.root), { path: helper }).user("A brief").reply(4);
  expect(outputs(session.status())).toEqual([["sketch", 7]]);
  session.finish(sketch);
  transcript.reply(8);

  type("What else is there to do today?");
  transcript.reply(5000);
  type("approve");
  transcript.reply(100);
  const build = session.next();
  transcript.reply(200);
  session.finish(build);
  type("approve");
  expect(session.next()).toMatchObject({ kind: "done" });
  const events = project.events(sketch.intent).length;
  transcript.reply(5000);
  session.next();
  expect(project.events(sketch.intent)).toHaveLength(events);

  const { cost } = session.status();
  expect(outputs({ cost })).toEqual([
    ["sketch", 15],
    ["build", 300],
  ]);
  expect(cost).toMatchObject({ complete: true, tokens: { input: 3150, cache_read: 3150, cache_write: 3150 } });
  expect(session.cli(["status"]).stdout).toMatch(/^build +\S+ +6\.0k +3\.0k +300\ntotal/m);
  expect(session.printed.join("")).not.toMatch(/cost|tokens/i);

  rmSync(transcript.path);
  const clone = project.commit().clone();
  expect(clone.json("status").cost).toEqual(cost);
  expect(clone.json("retro").cost).toEqual(cost);
  expect(clone.cli(["retro"]).stdout).toMatch(/^sketch +\S+ +300 +150 +15$/m);
  expect(JSON.stringify(project.events(sketch.intent))).not.toContain(home);
  expect(clone.json("verify").ok).toBe(true);
});

test("a stage in a host that gives no figures is unknown, and the host is named", () => {
  const project = tempProject(TWO_STAGES);
  const inCursor = (...args) => project.cli(args, { env: { AIDLC_HOST: "cursor" } }).stdout;
  const { continue_token } = JSON.parse(inCursor("next", "make it work", "--scope", "two"));
  inCursor("continue", continue_token);
  expect(project.json("status").cost).toMatchObject({ seconds: null, tokens: null, unrecorded_hosts: ["cursor"] });
  expect(inCursor("status")).toContain("Cost: unknown. aidlc has no record of tokens or time from Cursor.");
});
