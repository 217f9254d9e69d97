// A person takes a text out of a record, and it stays out.

import { expect, test } from "vitest";
import { extendChain, parseLines, redactLine } from "../../core/chain.ts";
import { JournalEntry } from "../../memory/lessons/schema.ts";
import { checkOut } from "../releases/releases.ts";
import { TOKEN } from "../support/credentials.ts";
import { codesOf } from "../support/evidence.ts";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

/** No mask knows it for a secret. */
const WORD = "swordfish";
const holders = (project, text = WORD) => project.run("git", ["grep", "--untracked", "-l", text]).stdout;
const redact = (project, text = WORD) => atTerminal(project, ["redact"], `${text}\ny\n`).stdout;

test("the log stays valid and says so, and no repair or merge brings the text back", () => {
  const project = tempProject(TWO_STAGES);
  project.git("switch", "-c", "work");
  const session = Session.started(project);
  const stage = session.begin("two", `${WORD} opens the shop`);
  session.finish(stage);
  const [file] = project.commit().logFiles(stage.intent);
  const original = project.read(file);
  project.git("switch", "-c", "onward");
  session.finish(session.approve());
  session.approve();
  project.commit().git("switch", "work");

  expect(project.json("redact", WORD).code).toBe("PERSON_ONLY");
  expect(session.shell(`aidlc redact ${WORD}`).denied).toBeDefined();
  expect(redact(project)).toMatch(/keep a part of it in their names[\s\S]*git's history/);
  expect(project.events(stage.intent).at(-1)).toMatchObject({ type: "TextRemoved", verdict: { via: "terminal" } });
  expect(project.events(stage.intent)[0].request).toBe("[secret] opens the shop");
  const redacted = project.read(file);

  // The repair of a damaged line finds the old text in the last commit.
  project.write({ [file]: redacted.replace("opens", "shuts") }).cli(["doctor", "--fix"]);
  expect(project.read(file)).toBe(redacted);

  project.commit().git("merge", "onward");
  expect(project.json("verify")).toMatchObject({ ok: true, approved: true });
  expect(holders(project, `${WORD} opens`)).toBe("");

  const clone = project.clone();
  clone.write({ [file]: `<<<<<<< ours\n${redacted}=======\n${original}>>>>>>> theirs\n` }).cli(["doctor", "--fix"]);
  expect(clone.read(file)).toBe(redacted);
  clone.write({ [file]: original });
  expect(codesOf(clone.json("verify", "--base", "origin/main"))).toEqual(["SECRET_FOUND"]);
  clone.cli(["doctor", "--fix"]);
  expect(clone.read(file)).toBe(redacted);

  // A line that is marked as redacted, but has more than its text changed.
  const [first, ...rest] = original.split("\n");
  const altered = redactLine(first, (event) => ({ ...event, by: "another@example.com" }));
  clone.write({ [file]: [altered, ...rest].join("\n") });
  expect(codesOf(clone.json("verify", "--base", "origin/main"))).toEqual(["EVENT_REMOVED"]);
});

test("with no text, known secrets go from the journal and from waivers, once the person agrees", () => {
  const at = "2026-01-01T00:00:00.000Z";
  const entry = { kind: "revision", id: "a", timestamp: at, skill: "fix", outcome: "failure", note: `use ${TOKEN}` };
  const waiver = { v: 1, at, findings: [], reason: `use ${TOKEN}`, verdict: { via: "terminal", by: null } };
  const [journal, file] = [`${SPACE}/journal/a.jsonl`, "aidlc/waivers/a.json"];
  const project = tempProject({ [journal]: extendChain([], [entry], at), [file]: JSON.stringify(waiver) });
  atTerminal(project, ["redact"], "\nn\n");
  expect(project.git("status", "--porcelain")).toBe("");
  redact(project, "");
  expect(parseLines(journal, project.read(journal), JournalEntry)).toMatchObject({
    entries: [{ redacted: 1, event: { note: "use [secret]" } }],
    problems: [],
  });
  expect(JSON.parse(project.read(file))).toMatchObject({ reason: "use [secret]", text_removed: { via: "terminal" } });
});

test("a record of 0.1.0 reads as before, and a branch that only redacts it has no intent of its own", () => {
  const project = checkOut("0.1.0", new Project());
  const before = project.json("status");
  const base = project.commit().git("rev-parse", "HEAD");
  const text = before.request.slice(-12);
  project.git("switch", "-c", "clean-up");
  redact(project, text);
  expect(project.json("status")).toEqual({ ...before, request: before.request.replace(text.trim(), "[secret]") });
  expect(project.commit().json("verify", "--base", base, "--skip-commands")).toMatchObject({ ok: true, intents: [] });
});
