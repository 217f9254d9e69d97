// `init --local`: nothing that aidlc adds may show in `git status`.
import { realpathSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import { git, namesIn } from "../../core/files/git.ts";
import { locate, projectPath } from "../../core/files/paths.ts";
import { peekText } from "../../core/files/read.ts";
import { commonDirOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { WORKSPACE } from "../../core/layout.ts";
import type { Section } from "../../protocols/hosts/install/resources.ts";
import type { Receipt } from "../../protocols/hosts/install/validators.ts";
import { plan, type Step, stepTo } from "./plan.ts";

const listed = (root: string, options: string[], paths: string[]) =>
  repositoryOf(root) && paths.length > 0
    ? namesIn(git(root, ["--literal-pathspecs", "ls-files", "-z", ...options, "--", ...paths]))
    : [];

/** The paths that git tracks, directly or through a link, and that therefore cannot be changed unseen. */
export function trackedAmong(root: string, paths: string[]): string[] {
  const real = (path: string) => projectPath(root, locate(root, path)) ?? path;
  const tracked = listed(root, ["--cached"], paths.map(real));
  return paths.filter((path) => tracked.includes(real(path)));
}

export const WORKSPACE_GITIGNORE = `${WORKSPACE}/.gitignore`;
const IGNORE_ALL = "# From `aidlc init --local`: git overlooks this folder.\n*\n";

/** Hides the workspace with its own .gitignore, which outlasts `uninstall`. One that git already sees is left alone. */
export const hideWorkspace = (root: string): Step[] =>
  peekText(root, WORKSPACE_GITIGNORE) === undefined &&
  listed(root, ["--cached", "--others", "--exclude-standard"], [WORKSPACE]).length === 0
    ? stepTo(root, WORKSPACE_GITIGNORE, IGNORE_ALL)
    : [];

export const isHidden = (root: string): boolean => peekText(root, WORKSPACE_GITIGNORE) === IGNORE_ALL;

/** Lists these paths in `info/exclude`. All worktrees share that file, so each has a section of its own. */
export function hide(
  root: string,
  paths: string[],
  before: Receipt["hidden"],
): { steps: Step[]; hidden?: Receipt["hidden"] } {
  const repository = repositoryOf(root);
  if (!repository) return { steps: [] };
  const common = realpathSync.native(commonDirOf(repository));
  const patternOf = (path: string) =>
    `/${relative(realpathSync.native(repository.top), locate(root, path))
      .replaceAll(sep, "/")
      .replace(/[\\*?[]/g, "\\$&")}`;
  const section: Section = {
    kind: "section",
    path: "info/exclude",
    name: realpathSync.native(repository.gitDir) === common ? undefined : basename(repository.gitDir),
    text: paths.map(patternOf).sort().join("\n"),
  };
  if (paths.length === 0 && !before) return { steps: [] };
  const wanted = paths.length > 0 ? [section] : [];
  const { steps, files } = plan({ root: common, wanted, known: [], files: before?.files ?? {}, force: true });
  return { steps, hidden: paths.length > 0 ? { paths, files } : undefined };
}
