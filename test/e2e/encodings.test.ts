import { expect, test } from "vitest";
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const utf16 = (...lines) => Buffer.from(`\uFEFF${lines.join("\r\n")}\r\n`, "utf16le");

test("checks judge the new lines of a source file in UTF-16 or behind a BOM, and no one else's", () => {
  const project = tempProject({
    [PROJECT_RULES]: checkRule("No eval", "forbid: '^eval'", "require: '^# 著作権$'", "in: '*.ps1'"),
    "old.ps1": utf16("# 著作権", "eval committed"),
  });
  project.write({ "old.ps1": utf16("# 著作権", "eval committed", "eval before the intent") });
  const session = Session.started(project);
  const stage = session.begin("quick");
  const content = "# 著作権\neval committed\neval before the intent\neval 新しい";
  const { denied } = session.beforeTool("Write", { file_path: project.path("old.ps1"), content });
  expect(denied.match(/old\.ps1:\d/g)).toEqual(["old.ps1:4"]);
  project.write({
    "old.ps1": utf16("# 著作権", "eval committed", "eval before the intent", "eval 新しい"),
    "new.ps1": utf16("eval big-endian").swap16(),
    "long.ps1": utf16("# 著作権", ...Array(2500).fill("echo"), "eval at the end"),
    "bom.ps1": "\uFEFFeval first\n# 著作権\n",
    "binary.ps1": Buffer.from("\0\0\x01\x02\neval\n"),
  });

  const { message } = session.finish(stage);
  expect(message.match(/\S+(?= breaks)/g).sort()).toEqual([
    "bom.ps1:1",
    "long.ps1:2502",
    "new.ps1:1",
    "new.ps1:1",
    "old.ps1:4",
  ]);
  expect(message).toContain("eval 新しい");
});
