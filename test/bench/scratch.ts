// Folders and projects that last until the benchmark ends.
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Project } from "../support/project.ts";

// The name avoids "aidlc", which in a path makes every shell command worth a closer look.
const base = realpathSync(mkdtempSync(join(tmpdir(), "bench ")));
process.on("exit", () => rmSync(base, { recursive: true, force: true }));

export const scratchFolder = () => mkdtempSync(join(base, "project-"));

/** A repository on `main` in which `aidlc init` has run, with `files` on top, all committed. */
export function scratchProject(files = {}) {
  const project = new Project(scratchFolder());
  project.git("init", "--initial-branch=main");
  const { status, stderr } = project.cli(["init"]);
  if (status !== 0) throw new Error(`aidlc init failed: ${stderr}`);
  return project.write(files).commit("Start");
}

/** Returns a function that puts what `paths` lists back as it is now: by default, the project's aidlc/ folder. */
export function savePoint(project: Project, paths = () => ["aidlc"]) {
  // The checkout's copy of the logs goes back with them, or what was undone would count as lost.
  const present = () => [...paths(), ...[".git/aidlc/events"].filter((path) => project.has(path))];
  const [saved, kept] = [scratchFolder(), present()];
  const options = { recursive: true, preserveTimestamps: true };
  for (const path of kept) cpSync(project.path(path), join(saved, path), options);
  return () => {
    for (const path of present()) project.remove(path);
    for (const path of kept) cpSync(join(saved, path), project.path(path), options);
  };
}
