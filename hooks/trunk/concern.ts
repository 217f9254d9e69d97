// Tells from a line's bare text and git's own files whether the trunk's guard has to look at it. That spares the
// everyday push, pull and rebase the parser and git. The answer may be a wrong yes.
import { existsSync, readFileSync } from "node:fs";
import { orNothing } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { listFolder } from "../../core/files/read.ts";
import { commonDirOf, targetOf } from "../../core/files/refs.ts";
import { type Repository, repositoryOf } from "../../core/files/root.ts";
import { trunkName } from "../../core/files/trunk.ts";
import { intentsDir, SPACES } from "../../core/layout.ts";

/** It may work in another folder, on another branch or on many, or with settings of its own. */
const MAY_LEAVE_BRANCH =
  /\b(?:cd|pushd|checkout|switch|gh|glab)\b|\s-[Cc]\s|--(?:git-dir|all|branches|mirror)|[*\\]|\s:(?!\S)/;

interface Call {
  line: string;
  cwd: string;
  maySkipHooks: boolean;
}

export async function mayConcernIntent(root: string, { line, cwd, maySkipHooks }: Call): Promise<boolean> {
  const repository = repositoryOf(root);
  if (!repository || repositoryOf(cwd)?.top !== repository.top || MAY_LEAVE_BRANCH.test(line)) return true;
  const trunk = await trunkName(repository, (await loadConfig(root).catch(() => undefined))?.trunk);
  const isOnTrunk = (await targetOf(repository, "HEAD")) === `refs/heads/${trunk}`;
  const pushes = /\bpush\b/.test(line);
  if (pushes && mayRedirectPushes(repository, trunk)) return true;
  // Unless it names the trunk, a push takes another branch only to that branch's own name.
  const mayPushOthers = maySkipHooks || (pushes && line.includes(trunk));
  if (!isOnTrunk && !mayPushOthers) return false;

  // An intent on the current branch has its record in this checkout. One on another branch may not.
  const own = ["HEAD", ...(isOnTrunk ? [trunk] : [])];
  const hasIntents = listFolder(root, SPACES).some(({ name }) => existsSync(`${root}/${intentsDir(name)}`));
  const sources = sourcesIn(line, ["pull", "merge", "rebase", ...(mayPushOthers ? ["push"] : [])]);
  return ((pushes || maySkipHooks) && hasIntents) || sources.some((source) => !own.includes(source));
}

/** The words that may name the commits which these sub-commands of git take. */
function sourcesIn(line: string, verbs: string[]): string[] {
  return [...line.matchAll(new RegExp(`\\b(${verbs.join("|")})\\b([^;&|\\n]*)`, "g"))].flatMap(
    ([, verb, rest = ""]) => {
      const operands = rest.split(/\s+/).filter((word) => word && !/^(?:-.|\d?>)/.test(word));
      // The first operand of a push or a pull is the remote.
      return operands.slice(verb === "push" || verb === "pull" ? 1 : 0).map((word) => word.replace(/:.*/, ""));
    },
  );
}

/** Whether git's settings may send a push to the trunk although the line does not name it. */
function mayRedirectPushes(repository: Repository, trunk: string): boolean {
  const { HOME, XDG_CONFIG_HOME = `${HOME}/.config` } = process.env;
  const files = [`${commonDirOf(repository)}/config`, `${HOME}/.gitconfig`, `${XDG_CONFIG_HOME}/git/config`];
  const text = files.map((file) => (existsSync(file) && orNothing(() => readFileSync(file, "utf8"))) || "").join("\n");
  const followsTrunk = (section: string) =>
    section.includes(`refs/heads/${trunk}`) && !section.startsWith(`branch "${trunk}"`);
  return /^\s*(?:push\s*=|default\s*=\s*matching)/im.test(text) || text.split(/^\s*\[/m).some(followsTrunk);
}
