import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { addressToKeep } from "../../engine/rules/org-source.ts";
import { orgCopyProblems, orgLockFile } from "../../memory/rules/org-copy.ts";
import { Project, SPACE, tempProject } from "../support/project.ts";

const ORG = `${SPACE}/memory/org.md`;
const KNOWLEDGE = `${SPACE}/knowledge/aidlc-shared/org`;
const LOCK = orgLockFile("default");

function organisation(files) {
  const source = new Project();
  source.git("init", "--initial-branch=main");
  return source.write(files).commit();
}

const drifted = ({ root }) =>
  orgCopyProblems(root, "default").map(({ message }) => /\w+\.md was \w+/.exec(message)?.[0]);

test("sync pins a commit, shows the diff of an update, and keeps to a tag", () => {
  const source = organisation({
    "org.md": "- Sign commits.\n",
    "knowledge/api/設計 指針.md": "# API\n",
    "knowledge/old.md": "Old.\n",
    "knowledge/logo.png": Buffer.from([0x89, 0x50, 0, 0xff]),
    "README.md": "Not copied.\n",
  });
  symlinkSync("../README.md", source.path("knowledge/link.md"));
  const first = source.commit().git("rev-parse", "HEAD");
  source.git("tag", "-a", "v1", "-m", "One");
  const project = tempProject();
  expect(project.json("rules", "sync").code).toBe("USAGE");

  expect(project.json("rules", "sync", source.root).skipped).toEqual([
    "knowledge/link.md is a link or a submodule",
    "knowledge/logo.png is not UTF-8 text",
  ]);
  expect(project.read(`${KNOWLEDGE}/api/設計 指針.md`)).toBe("# API\n");
  expect(JSON.parse(project.read(LOCK))).toMatchObject({
    repository: expect.stringMatching(/^\.\.\//),
    ref: "HEAD",
    commit: first,
  });
  expect(project.read(LOCK)).not.toContain(source.root);
  expect(project.commit().cli(["rules", "sync"]).stdout).toContain("Up to date");
  expect(project.git("status", "--porcelain")).toBe("");

  source.remove("knowledge/old.md");
  source.write({ "org.md": "- Sign commits.\n- Review.\n" }).commit();
  expect(project.cli(["rules", "sync"], { cwd: "src" }).stdout).toMatch(
    / - Sign commits\.\n\+- Review\.[\s\S]*\n-Old\./,
  );
  expect(project.has(`${KNOWLEDGE}/old.md`)).toBe(false);

  for (const args of [["--ref", first.slice(0, 8)], ["--ref", "v1"], []]) {
    expect(project.json("rules", "sync", ...args).commit).toBe(first);
  }
  expect(project.read(ORG)).toBe("- Sign commits.\n");
  expect(drifted(project)).toEqual([]);
});

test("local edits are noticed offline, and overwritten only by force", () => {
  const source = organisation({
    "rules/org.md": "- Ours.\n",
    "rules/knowledge/a.md": "A\n",
    "rules/knowledge/b.md": "B\n",
  });
  const project = tempProject({ [ORG]: "- The team's own.\n" });
  const sync = (...args) => project.json("rules", "sync", ...args);
  expect(drifted(project)).toEqual([]);
  expect(sync(source.root).code).toBe("NOT_FOUND");
  expect(sync(source.root, "--path", "rules")).toMatchObject({ code: "LOCAL_EDITS", file: ORG });
  expect(project.git("status", "--porcelain")).toBe("");
  sync(source.root, "--path", "rules/", "--force");
  expect(project.json("rules", "add", "Mine.", "--layer", "org").code).toBe("LOCAL_EDITS");

  project.write({ [ORG]: "\uFEFF- Ours.\r\n" });
  expect(drifted(project)).toEqual([]);
  project.write({ [ORG]: "- Weaker.\n", [`${KNOWLEDGE}/c.md`]: "C\n" }).remove(`${KNOWLEDGE}/a.md`);
  expect(drifted(project)).toEqual(["a.md was removed", "c.md was added", "org.md was edited"]);
  expect(project.json("rules", "lint").ok).toBe(false);
  expect(sync().code).toBe("LOCAL_EDITS");
  expect(project.read(ORG)).toBe("- Weaker.\n");
  expect(sync("--force").changes).toHaveLength(3);
  expect(drifted(project)).toEqual([]);

  source.remove("rules/org.md");
  source.commit();
  sync();
  expect(project.read(ORG)).toContain("# Organisation rules");
});

test("a bad source, lock file or link changes nothing", () => {
  const source = organisation({ "org.md": "- Ours.\n", "knowledge/app.js": "text\n" });
  const project = tempProject();
  const sync = (...args) => project.json("rules", "sync", ...args);
  mkdirSync(project.path(`${KNOWLEDGE}/..`), { recursive: true });
  symlinkSync(project.path("src"), project.path(KNOWLEDGE));
  expect(sync(source.root, "--force").code).toBe("FILE_UNWRITABLE");
  project.run("rm", [KNOWLEDGE]);
  sync(source.root);
  const lock = JSON.parse(project.commit().read(LOCK));

  expect(sync("--ref", "nowhere").code).toBe("GIT_FAILED");
  expect(sync("no such folder")).toMatchObject({
    code: "GIT_FAILED",
    message: expect.stringContaining("There is no such folder"),
  });
  source.write({ "org.md": "```check\nforbid: '('\n```\n" }).commit();
  expect(sync()).toMatchObject({ code: "BAD_CHECK", message: expect.stringMatching(/org\.md:2/) });
  for (const [edit, code] of [
    [{ repository: "--upload-pack=touch ran" }, "USAGE"],
    [{ repository: "ext::touch ran" }, "USAGE"],
    [{ ref: "--upload-pack=touch ran" }, "USAGE"],
    [{ files: { "knowledge/aidlc-shared/org/../../../../../../src/app.js": "0" } }, "BAD_FILE"],
  ] as const) {
    project.write({ [LOCK]: JSON.stringify({ ...lock, ...edit }) });
    expect(sync("--force").code).toBe(code);
  }
  expect(orgCopyProblems(project.root, "default")).toMatchObject([{ file: LOCK }]);
  expect(project.git("status", "--porcelain")).toBe(`M ${LOCK}`);
  expect(project.read("src/app.js")).toContain("one");
});

test.each([
  ["https://me:secret@git.example/org/rules.git?token=secret", "https://git.example/org/rules.git"],
  ["https://secret@git.example/rules", "https://git.example/rules"],
  ["ssh://git:secret@git.example:22/rules", "ssh://git@git.example:22/rules"],
  ["git@git.example:org/rules.git", "git@git.example:org/rules.git"],
  ["file:///code/rules", "../rules"],
  ["../../rules", "../rules"],
])("the lock file keeps %s as %s", (typed, kept) => {
  expect(addressToKeep("/code/shop", "/code/shop/src", typed)).toBe(kept);
});
