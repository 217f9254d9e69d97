import { resolve } from "node:path";
import * as z from "zod/mini";
import { printLine } from "../../../core/files/stdio.ts";
import { writeFile } from "../../../core/files/write.ts";
import { DEFAULT_SPACE, intentDir, memoryDir } from "../../../core/layout.ts";
import type { Message } from "../../../core/model/directives.ts";
import { printable, shellWord } from "../../../core/text/phrases.ts";
import { SOURCE_FILE, sampleCode, sampleRules } from "../../demo/sample.ts";
import { emptyFolder, Sandbox } from "../../demo/sandbox.ts";
import { Script } from "../../demo/script.ts";
import { StandInHost } from "../../demo/stand-in-host.ts";
import { Story } from "../../demo/story.ts";
import { table } from "../../terminal/table.ts";
import type { Invocation, Report } from "../command.ts";

const OPENING = `A bug fix from request to done. The model and the person are scripted; the
engine, hooks, git and tests are real. Each ✓ is checked as it happens.
`;

/** A run that ends without one of these has not shown what the demo is for. */
const MUST_SHOW = ["token-refused", "brief-stamped", "self-approval-refused", "test-green"];

export function demo({ cwd, words: [wanted], has }: Invocation): Report {
  const folder = emptyFolder(wanted && resolve(cwd, wanted));
  // Lines are printed as they happen, so a failure shows how far the demo got.
  const print = has("json") ? () => {} : printLine;
  const story = new Story(folder, print);
  const sandbox = new Sandbox(folder);
  const host = new StandInHost(sandbox, story);

  print(OPENING);
  createRepository(sandbox, story);
  const done = new Script(sandbox, host, story).play();
  checkEnding(done, host, story);

  const { intent = "" } = done;
  const pointers = [
    ["git diff", "the fix"],
    [`ls ${memoryDir(DEFAULT_SPACE)}`, "the rules"],
    [`ls ${intentDir({ space: DEFAULT_SPACE, id: "*" })}`, "the documents and the event log"],
  ].map(([command = "", what]) => [command, `# ${what}`]);
  const closing = [
    `\nLook around: cd ${printable(shellWord(folder))}`,
    table(pointers, "  "),
    "For your own repository, run `aidlc init` in it.",
  ];
  return { json: { scripted: true, folder, intent, steps: story.steps }, text: closing.join("\n") };
}

function createRepository(sandbox: Sandbox, story: Story): void {
  sandbox.git("init", "--initial-branch=main");
  const { ok, stderr } = sandbox.aidlc(["init"]);
  if (!ok) throw story.derailed("`aidlc init` failed", stderr);
  const files = { ...sampleCode(), ...sampleRules() };
  for (const [path, content] of Object.entries(files)) writeFile(sandbox.root, path, content);
  // Forced, since git reads the person's own ignore file even without their config.
  sandbox.git("add", "--all", "--force", "--", ".", ":!aidlc/.local");
  sandbox.git("commit", "--message", "Add pagination");
}

function checkEnding(done: Message, host: StandInHost, story: Story): void {
  const unshown = MUST_SHOW.filter((claim) => !story.hasProven(claim));
  if (unshown.length > 0) throw story.derailed("the workflow ended before everything was shown", { unshown });

  const { state } = host.inspect("status", z.object({ state: z.string() }));
  // A hook that fails lets the host go on, so only the doctor knows of it.
  const doctor = host.inspect("doctor", z.looseObject({ ok: z.boolean() }));
  const holds = state === "done" && doctor.ok && done.commit?.includes(SOURCE_FILE) === true;
  story.stage = undefined;
  story.claim("done", holds, { state, doctor, done }, "engine", `done: commit ${SOURCE_FILE} with the work's record`);
}
