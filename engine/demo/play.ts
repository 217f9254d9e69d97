import * as z from "zod/mini";
import { writeFile } from "../../core/files/write.ts";
import type { Message } from "../../core/model/directives.ts";
import { SOURCE_FILE, sampleCode, sampleRules } from "./sample.ts";
import { Sandbox } from "./sandbox.ts";
import { Script } from "./script.ts";
import { StandInHost } from "./stand-in-host.ts";
import { Story } from "./story.ts";

/** A run that ends without one of these has not shown what the demo is for. */
const MUST_SHOW = ["token-refused", "brief-stamped", "self-approval-refused", "test-green"];

/** Plays the whole story in an empty folder, and throws if any part of it goes otherwise. */
export function playDemo(folder: string, print: (line: string) => void) {
  const story = new Story(folder, print);
  const sandbox = new Sandbox(folder);
  const host = new StandInHost(sandbox, story);
  createRepository(sandbox, story);
  const done = new Script(sandbox, host, story).play();
  checkEnding(done, host, story);
  return { intent: done.intent ?? "", steps: story.steps };
}

function createRepository(sandbox: Sandbox, story: Story): void {
  sandbox.git("init", "--initial-branch=main");
  const { ok, stderr } = sandbox.aidlc(["init"]);
  if (!ok) throw story.failure("`aidlc init` failed", stderr);
  const files = { ...sampleCode(), ...sampleRules() };
  for (const [path, content] of Object.entries(files)) writeFile(sandbox.root, path, content);
  // Forced, since git reads the person's own ignore file even without their config.
  sandbox.git("add", "--all", "--force", "--", ".", ":!aidlc/.local");
  sandbox.git("commit", "--message", "Add pagination");
}

function checkEnding(done: Message, host: StandInHost, story: Story): void {
  const unshown = MUST_SHOW.filter((claim) => !story.hasProven(claim));
  if (unshown.length > 0) throw story.failure("the workflow ended before everything was shown", { unshown });

  const { state } = host.inspect("status", z.object({ state: z.string() }));
  // A hook that fails lets the host go on, so only the doctor knows of it.
  const doctor = host.inspect("doctor", z.looseObject({ ok: z.boolean() }));
  const holds = state === "done" && doctor.ok && done.commit?.includes(SOURCE_FILE) === true;
  story.stage = undefined;
  story.prove("done", holds, { state, doctor, done }, "engine", `done: commit ${SOURCE_FILE} with the work's record`);
}
