import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { projectTranscripts } from "../../memory/sessions/checkouts.ts";
import { transcripts } from "../../protocols/hosts/claude-code/transcripts.ts";
import { Project, tempFolder } from "../support/project.ts";
import { Transcript } from "../support/transcripts.ts";

const said = (path, query = {}) => transcripts.read(path, { kind: "assistant", ...query });
const texts = ({ records }) => records.map(({ text }) => text);

test("only the assistant's words in the main thread, and hook context, are read", () => {
  const { path } = new Transcript(tempFolder(), "/app")
    .hookContext("an index")
    .user('"assistant" "hook_additional_context"')
    .assistant({ type: "thinking", thinking: "hm" }, { id: "one" })
    .assistant("こんにちは", { id: "one" })
    .assistant("a helper", { isSidechain: true })
    .record({ type: "api-request-blob", message: { role: "assistant", content: "a copy" } })
    .record({ type: "assistant", message: { model: "<synthetic>", content: "API error" } })
    .raw('{"type":"assistant","mess\n["assistant"]\nnull\n\n')
    .raw('{"type": "assistant", "message": {"id": "two", "content": "\\u3053\\u3093"}}\r\n');

  expect(said(path).records.map(({ message, text }) => `${message} ${text}`)).toEqual([
    "one ",
    "one こんにちは",
    "two こん",
  ]);
  expect(texts(said(path, { containing: ["こん", "にち"] }))).toEqual(["こんにちは", "こん"]);
  expect(texts(transcripts.read(path, { kind: "hook-context" }))).toEqual(["an index"]);
  expect(said(`${path}.absent`)).toEqual({ records: [], offset: 0 });
});

test("reading goes on from an offset, and waits for a line that is being written", () => {
  const transcript = new Transcript(tempFolder(), "/app").assistant("one");
  const line = transcript.line({ type: "assistant", message: { content: "two" } });
  const first = said(transcript.raw(line.slice(0, -2)).path);
  const second = said(transcript.raw("}").path, { from: first.offset });
  const third = said(transcript.raw("\n").assistant("three").path, { from: second.offset });

  expect([first, second, third].map(texts)).toEqual([["one"], ["two"], ["three"]]);
  expect(texts(said(transcript.path, { from: third.offset + 1 }))).toHaveLength(3);
});

test("lines of any length hide neither their neighbours nor the ends", () => {
  const transcript = new Transcript(tempFolder(), "/app").record({ type: "mode", cwd: undefined });
  for (const megabytes of [0.1, 3, 2, 9]) transcript.user("x".repeat(megabytes * 2 ** 20)).assistant(`${megabytes}`);
  transcript.branch = "later";
  transcript.user("y".repeat(100_000)).raw('{"cwd":"/torn');

  expect(texts(said(transcript.path))).toEqual(["0.1", "3", "2", "9"]);
  expect(transcripts.first(transcript.path)).toMatchObject({ cwd: "/app", branch: "main" });
  expect(transcripts.last(transcript.path)).toMatchObject({ cwd: "/app", branch: "later" });
});

test("a project's transcripts are those of its folders and worktrees, not of folders that look alike", () => {
  const [home, parent] = [tempFolder(), new Project()];
  vi.stubEnv("HOME", home).stubEnv("CLAUDE_CONFIG_DIR", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  parent.git("init", "請求");
  const project = new Project(parent.path("請求")).commit();
  project.git("worktree", "add", "../linked");
  for (const [id, folder] of Object.entries({ a: "請求", b: "請求/src", c: "linked", d: "在庫", e: "請求-old" })) {
    new Transcript(home, join(parent.root, folder), id).user("Hello");
  }

  for (const root of [project.root, parent.path("linked")]) {
    expect(
      projectTranscripts(root, transcripts)
        .map(({ session }) => session)
        .sort(),
    ).toEqual(["a", "b", "c"]);
  }
});
