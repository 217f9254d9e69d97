// Real repositories' archived changes, applied by aidlc and by OpenSpec, and their spec-kit and Kiro folders, imported.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { Project, SPACE } from "../support/project.ts";
import { openSpec } from "./peers/openspec.ts";
import { atLeast, atMost } from "./rows.ts";
import { scratchFolder, scratchProject } from "./scratch.ts";

/** From each repository, this many changes, spread over its history. */
const MOST_CHANGES = Number(process.env.CHANGES ?? 25);

const git = (clone, ...args) =>
  spawnSync("git", ["-C", clone, "-c", "core.quotePath=false", ...args], { encoding: "utf8", maxBuffer: 2 ** 28 })
    .stdout;

const filesAt = (clone, commit, ...folders) =>
  Object.fromEntries(
    git(clone, "ls-tree", "-r", "-z", "--name-only", commit, "--", ...folders)
      .split("\0")
      .filter((path) => /\/(?:spec|requirements)\.md$/.test(path))
      .map((path) => [path, git(clone, "show", `${commit}:${path}`)]),
  );

/** Each archived change, with the specification as it was just before the commit that archived it. */
function archivedIn(clone) {
  const log = git(
    clone,
    "log",
    "--no-merges",
    "--no-renames",
    "--diff-filter=A",
    "--name-only",
    "--format=%x01%H",
    "--",
    "openspec/changes/archive",
  );
  const all = log.split("\x01").flatMap((entry) => {
    const folders = new Set(entry.match(/^openspec\/changes\/archive\/[^/\n]+(?=\/specs\/.+\/spec\.md$)/gm));
    return [...folders].map((folder) => ({ commit: entry.slice(0, 40), folder }));
  });
  const step = Math.max(all.length / MOST_CHANGES, 1);
  const spread = Array.from({ length: Math.min(all.length, MOST_CHANGES) }, (_, n) => all[Math.floor(n * step)]);
  return spread.map(({ commit, folder }) => {
    const deltas = Object.entries(filesAt(clone, commit, `${folder}/specs`));
    const touched = deltas.map(([path]) => path.replace(folder, "openspec"));
    const change = Object.fromEntries(
      deltas.map(([path, text]) => [path.replace(folder, "openspec/changes/replayed"), text]),
    );
    return { name: `${clone} ${folder}`, files: { ...filesAt(clone, `${commit}^`, ...touched), ...change } };
  });
}

/** As OpenSpec's own reader has them, with blank lines and rules between requirements left out. */
function requirementsOf(project, read) {
  const paths = project.has("openspec/specs")
    ? readdirSync(project.path("openspec/specs"), { recursive: true, encoding: "utf8" })
    : [];
  return paths
    .filter((path) => path.endsWith("spec.md"))
    .sort()
    .flatMap((path) =>
      read(project.read(`openspec/specs/${path}`)).bodyBlocks.map(
        ({ raw }) => `${path}\n${raw.replace(/\s*\n(?:---+\n?)?\s*/g, "\n").trim()}`,
      ),
    );
}

export async function* replayRows(clones: string[]) {
  const { run, load } = openSpec();
  const { extractRequirementsSection } = await load("dist/core/parsers/requirement-blocks.js");
  const { Validator } = await load("dist/core/validation/validator.js");
  const ours = scratchProject();
  const counts = { same: 0, differs: 0, refused: 0, onlyOurs: 0, neither: 0, invalid: 0 };
  for (const { name, files } of clones.flatMap(archivedIn)) {
    const theirs = new Project(scratchFolder()).write({ ...files, "openspec/config.yaml": "schema: spec-driven\n" });
    const archived =
      run(theirs, "archive", "replayed", "--yes").status === 0 && !theirs.has("openspec/changes/replayed");
    rmSync(ours.path("openspec"), { recursive: true, force: true });
    const applied = ours.write(files).commit().json("spec", "apply", "openspec/changes/replayed");
    // Each replay is a history of its own.
    ours.git("reset", "--mixed", "HEAD^");
    const [expected, got] = [theirs, ours].map((each) => requirementsOf(each, extractRequirementsSection));
    const isSame = expected.join() === got.join();
    const outcome = applied.code
      ? archived
        ? "refused"
        : "neither"
      : !archived
        ? "onlyOurs"
        : isSame
          ? "same"
          : "differs";
    counts[outcome]++;
    if (outcome === "refused") console.error(`${name}: ${applied.message}`);
    if (outcome === "differs")
      console.error(
        `${name}: differs in`,
        expected.find((each, at) => each !== got[at]),
        got.find((each, at) => each !== expected[at]),
      );
    for (const { path } of archived ? (applied.specs ?? []) : [])
      if (ours.has(path) && !(await new Validator().validateSpec(ours.path(path))).valid) counts.invalid++;
  }
  const archived = counts.same + counts.differs + counts.refused;
  if (archived === 0) return;
  yield atLeast(
    `Of ${archived} changes that OpenSpec archives, the same requirements`,
    counts.same,
    archived - counts.refused,
  );
  yield { what: "Of those, refused by aidlc with a file and a line", measured: `${counts.refused}` };
  yield atMost("Merged files that OpenSpec finds invalid", counts.invalid, 0);
  yield {
    what: "Refused by OpenSpec: merged by aidlc, and refused too",
    measured: `${counts.onlyOurs} and ${counts.neither}`,
  };
}

/** What a plain search takes for a requirement: a line that an id opens, a user story's or Kiro's numbered criterion. */
const STATED = /^(?:[-*|] +\**N?FR-[\w.-]+\**[:：| ]+| ?\d+\. +(?=\**(?:Given|WHEN|IF|THE|WHILE|WHERE)\b))(.{12,})/gm;

export async function* importRows(clones: string[]) {
  const { Validator } = await openSpec().load("dist/core/validation/validator.js");
  const counts = { files: 0, requirements: 0, stated: 0, dropped: 0, invalid: 0 };
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  for (const clone of clones) {
    const files = filesAt(clone, "HEAD", "specs", ".kiro/specs");
    const project = scratchProject(files);
    const { imported, findings } = project.json("spec", "import");
    for (const { message } of findings) console.error(`${clone} ${message}`);
    for (const [source, original] of Object.entries<string>(files)) {
      if (!/^specs\/.*\/spec\.md$|^\.kiro\/.*\/requirements\.md$/.test(source)) continue;
      const { path, requirements = 0 } = imported.find((each) => each.source === source) ?? {};
      const text = letters(path ? project.read(path) : "");
      const stated = Array.from(original.matchAll(STATED), ([, words]) => words);
      const dropped = stated.filter((words) => !text.includes(letters(words)));
      if (dropped.length > 0 || !path)
        console.error(`${clone} ${source}: ${requirements} taken, ${dropped.length} dropped`, dropped[0]);
      counts.files++;
      counts.requirements += requirements;
      counts.stated += stated.length;
      counts.dropped += dropped.length;
      if (path?.startsWith(SPACE) && !(await new Validator().validateSpec(project.path(path))).valid) counts.invalid++;
    }
  }
  if (counts.files === 0) return;
  yield {
    what: "Documents of spec-kit and Kiro, and the requirements made of them",
    measured: `${counts.files} and ${counts.requirements}`,
  };
  yield atMost(`Of their ${counts.stated} numbered statements and criteria, dropped`, counts.dropped, 0);
  yield atMost("Imported files that OpenSpec finds invalid", counts.invalid, 0);
}
