// The commands that install a project's dependencies, which a new worktree lacks.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageFolder } from "../../core/config.ts";
import { loadConfig } from "../../core/files/config.ts";
import { upwardsFrom } from "./detect/tree.ts";
import { detectChecks } from "./detect.ts";
import { DEFAULT_SECONDS } from "./select.ts";

/** The install command for each lock file, grouped by ecosystem. None of them changes its lock file. */
const INSTALLERS: Record<string, string>[] = [
  {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
  },
  {
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm sync",
    "Pipfile.lock": "pipenv sync --dev",
  },
  { "composer.lock": "composer install" },
];

export const LOCK_FILES = INSTALLERS.flatMap(Object.keys);

/** The stated command, or else an install for each lock file at or above a folder that has checks. */
export async function setupOf(root: string) {
  const stated = (await loadConfig(root)).checks;
  const checks = stated ?? detectChecks(root);
  const folders = new Set([
    "",
    ...Object.keys(checks.packages ?? {})
      .map(packageFolder)
      .flatMap(upwardsFrom),
  ]);
  const installsIn = (folder: string) =>
    INSTALLERS.flatMap((byLock) => {
      const command = Object.entries(byLock).find(([lock]) => existsSync(join(root, folder, lock)))?.[1];
      return command ? { folder, command } : [];
    });
  const found = checks.setup === undefined ? [...folders].flatMap(installsIn) : [{ folder: "", command: checks.setup }];
  const seconds = checks.timeout ?? DEFAULT_SECONDS.project;
  const steps = found.filter(({ command }) => command).map((step) => ({ ...step, rule: "setup", seconds }));
  return { steps, checks, isStated: stated !== undefined };
}
