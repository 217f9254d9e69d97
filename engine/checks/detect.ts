// The commands with which a project tests, lints, type-checks and builds itself, as its own files state them.
import { posix } from "node:path";
import * as z from "zod/mini";
import { askGit, namesIn } from "../../core/files/git.ts";
import { peekText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import type { ChecksConfig, Commands } from "../../core/model/config/checks.ts";
import { globMatcher } from "../../core/text/globs.ts";
import { jsonIn } from "../../core/text/json.ts";

type Read = (path: string) => string | undefined;

export const MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "setup.py",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
];
export const NOT_A_PACKAGE =
  /(?:^|\/)(?:node_modules|vendor|fixtures?|__fixtures__|testdata|examples?|templates?|tests?)(?:\/|$)/;
/** A longer list than this is not something that a person can confirm at a glance. */
const MOST_PACKAGES = 200;

const PackageJson = z.object({
  scripts: z.catch(z.record(z.string(), z.unknown()), {}),
  packageManager: z.catch(z.string(), ""),
  workspaces: z.catch(z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) })]), []),
});

const packageJsonIn = (text = "") => PackageJson.safeParse(jsonIn(text)).data;

export function detectChecks(root: string, read: Read = workingFile(root)): ChecksConfig {
  const own = commandsIn(".", read);
  const isMember = membership(read, Object.keys(own).length > 0);
  const manifests =
    isMember &&
    askGit(root, [
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
      "--",
      ...MANIFESTS.map((name) => `*/${name}`),
    ]);
  const folders = new Set(namesIn(manifests || "").map(posix.dirname));
  const packages = [...folders]
    .filter((folder) => isMember?.(folder))
    .sort()
    .slice(0, MOST_PACKAGES)
    .map((folder) => [folder, commandsIn(folder, read)] as const)
    .filter(([, commands]) => Object.keys(commands).length > 0);
  return packages.length > 0 ? { ...own, packages: Object.fromEntries(packages) } : own;
}

const workingFile =
  (root: string): Read =>
  (path) => {
    return peekText(root, path, LIMITS.definitionFile);
  };

/** Which folders are packages; nothing if this is one project. */
function membership(read: Read, hasOwnCommands: boolean): ((folder: string) => boolean) | undefined {
  const declared = packageJsonIn(read("package.json"))?.workspaces ?? [];
  const pnpm = [...(read("pnpm-workspace.yaml") ?? "").matchAll(/^\s*-\s*['"]?([^'"\s#]+)/gm)].map(
    ([, glob = ""]) => glob,
  );
  const globs = [...(Array.isArray(declared) ? declared : declared.packages), ...pnpm];
  if (globs.length > 0) {
    const matches = globMatcher(globs);
    return (folder) => matches(folder) && !/(?:^|\/)(?:node_modules|fixtures?|__fixtures__)\//.test(folder);
  }
  const isWorkspace =
    read("go.work") !== undefined ||
    /^\[(?:tool\.uv\.)?workspace\]/m.test(`${read("Cargo.toml")}\n${read("pyproject.toml")}`);
  return isWorkspace || !hasOwnCommands ? (folder) => !NOT_A_PACKAGE.test(folder) : undefined;
}

function commandsIn(folder: string, read: Read): Commands {
  const here: Read = (name) => read(posix.join(folder, name));
  // Later ones win: a project's own scripts know more than a language's defaults.
  const found = [compiledCommands(here), pythonCommands(here, read), makeCommands(here), nodeCommands(here, read)];
  return Object.fromEntries(found.flatMap(Object.entries).filter(([, command]) => command));
}

const SCRIPT_NAMES = {
  test: ["test"],
  lint: ["lint"],
  types: ["typecheck", "type-check", "check-types", "types", "tsc"],
  build: ["build"],
};

function nodeCommands(here: Read, read: Read): Commands {
  const scripts = packageJsonIn(here("package.json"))?.scripts;
  if (!scripts) return {};
  const isReal = (name: string) => typeof scripts[name] === "string" && !/no test specified/.test(scripts[name]);
  const locked = Object.entries({ pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" }).find(
    ([, file]) => read(file) !== undefined,
  );
  const manager =
    /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(packageJsonIn(read("package.json"))?.packageManager ?? "")?.[0] ??
    locked?.[0] ??
    "npm";
  const commandFor = (name?: string) =>
    name && (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`);
  return Object.fromEntries(
    Object.entries(SCRIPT_NAMES).map(([check, names]) => [check, commandFor(names.find(isReal))]),
  );
}

function makeCommands(here: Read): Commands {
  const makefile = here("Makefile") ?? "";
  const target = (names: string[]) =>
    names.filter((name) => new RegExp(`^${name}:`, "m").test(makefile)).map((name) => `make ${name}`)[0];
  return Object.fromEntries(Object.entries(SCRIPT_NAMES).map(([check, names]) => [check, target(names)]));
}

function pythonCommands(here: Read, read: Read): Commands {
  const files = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"]
    .map(here)
    .join("\n");
  const uses = (tool: string, own: string) => new RegExp(`\\b${tool}\\b`).test(files) || here(own) !== undefined;
  const locks = (file: string) => (here(file) ?? read(file)) !== undefined;
  const prefix = locks("uv.lock") ? "uv run " : locks("poetry.lock") ? "poetry run " : "";
  return {
    test: uses("pytest", "pytest.ini") ? `${prefix}pytest` : undefined,
    lint: uses("ruff", "ruff.toml") ? `${prefix}ruff check` : undefined,
    types: uses("mypy", "mypy.ini") ? `${prefix}mypy .` : undefined,
  };
}

function compiledCommands(here: Read): Commands {
  const has = (name: string) => here(name) !== undefined;
  if (has("go.mod")) return { test: "go test ./...", lint: "go vet ./..." };
  if (has("Cargo.toml")) return { test: "cargo test" };
  if (has("pom.xml")) return { test: `${has("mvnw") ? "./mvnw" : "mvn"} -q test` };
  return has("build.gradle") || has("build.gradle.kts")
    ? { test: `${has("gradlew") ? "./gradlew" : "gradle"} test` }
    : {};
}
