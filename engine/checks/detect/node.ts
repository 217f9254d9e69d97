// Finds projects with a package.json, under npm, pnpm, Yarn or Bun.
import { parse as parseJsonc } from "jsonc-parser";
import { makesStubs } from "../../../core/checks/stubs.ts";
import { orNothing } from "../../../core/errors.ts";
import { jsonIn } from "../../../core/text/json.ts";
import { yamlIn } from "../../../core/text/yaml-document.ts";
import type { Project } from "./project.ts";
import { anyOf, entriesOf, inFolder, memberMatcher, type Tree, textsOf, upwardsFrom, valueAt } from "./tree.ts";

const NODE_LOCKS = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
} as const;

const SCRIPT_NAMES = {
  test: ["test", "test:ci", "test:run", "test:unit", "test-unit", "unit", "tests"],
  lint: ["lint", "lint:check", "lint:ci", "check:lint"],
  types: ["typecheck", "type-check", "check-types", "check:types", "types:check", "types", "tsc"],
  build: ["build"],
};

const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

const manifestIn = (tree: Tree, folder: string) => jsonIn(tree.read(folder, "package.json") ?? "");

export const scriptsIn = (tree: Tree, folder: string): Map<string, string> =>
  new Map(
    entriesOf(valueAt(manifestIn(tree, folder), "scripts")).flatMap(([name, script]) =>
      typeof script === "string" ? [[name, script]] : [],
    ),
  );

export function nodeProjects(tree: Tree): Project[] {
  const folders = tree.foldersWith(/^package\.json$/);
  const workspaces = tree
    .foldersWith(/^(?:package\.json|pnpm-workspace\.yaml)$/)
    .map((folder) => ({ folder, globs: memberGlobs(tree, folder) }))
    .filter(({ globs }) => globs.length > 0)
    .map(({ folder, globs }) => ({ folder, lists: memberMatcher(folder, globs) }));
  let imports: Map<string, Set<string>> | undefined;
  const projects: Project[] = folders.map((folder) => ({
    folder,
    family: "node",
    name: textsOf(valueAt(manifestIn(tree, folder), "name"))[0],
    workspace: workspaces.findLast(({ lists }) => lists(folder))?.folder,
    needs() {
      imports ??= importsAmong(tree, projects);
      return [...dependenciesOf(tree, folder, projects), ...compiledWith(tree, folder), ...(imports.get(folder) ?? [])];
    },
    commands: () => commandsIn(tree, folder),
  }));
  return projects;
}

function memberGlobs(tree: Tree, folder: string): string[] {
  const declared = valueAt(manifestIn(tree, folder), "workspaces");
  const pnpm = tree.read(folder, "pnpm-workspace.yaml");
  const lists = [pnpm && orNothing(() => yamlIn(pnpm)), jsonIn(tree.read(folder, "lerna.json") ?? ""), declared];
  return [...textsOf(declared), ...lists.flatMap((list) => textsOf(valueAt(list, "packages")))];
}

function dependenciesOf(tree: Tree, folder: string, projects: readonly Project[]): string[] {
  const manifest = manifestIn(tree, folder);
  const home = projects.find((project) => project.folder === folder)?.workspace ?? folder;
  const siblings = projects.filter((project) => project.workspace === home || project.folder === home);
  return DEPENDENCY_KEYS.flatMap((key) => entriesOf(valueAt(manifest, key))).flatMap(([name, version]) => {
    const path = /^(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?\/))(.+)/.exec(String(version))?.[1];
    if (path) return inFolder(folder, path);
    const realName = /^(?:workspace|npm):(.+)@/.exec(String(version))?.[1] ?? name;
    return siblings.flatMap((sibling) => (sibling.name === realName ? sibling.folder : []));
  });
}

/** A package can import a sibling that it does not declare, by its name or by a path that leads out of its folder. */
function importsAmong(tree: Tree, projects: readonly Project[]): Map<string, Set<string>> {
  const members = projects.filter(({ name, workspace }) => name && workspace !== undefined);
  const byName = new Map(members.map(({ name = "", folder }) => [name, folder]));
  const specifiers = ["\\.\\./[^'\"]*", ...(members.length > 0 ? [anyOf([...byName.keys()])] : [])];
  const pattern = `(from|import|require)[ (]*['"](${specifiers.join("|")})['"/]`;
  const imports = new Map(projects.map(({ folder }) => [folder, new Set<string>()]));
  for (const { folder, match } of tree.search(pattern, ["*.[jt]s", "*.[jt]sx", "*.[cm][jt]s", "*.vue", "*.svelte"])) {
    const specifier = match.replace(/^[^'"]*./, "").slice(0, -1);
    const user = upwardsFrom(folder).find((each) => imports.has(each)) ?? "";
    const used = specifier.startsWith("../") ? inFolder(folder, specifier) : byName.get(specifier);
    if (used !== undefined) imports.get(user)?.add(used);
  }
  return imports;
}

/** TypeScript lets a package use another's sources with no dependency on it. */
function compiledWith(tree: Tree, folder: string): string[] {
  const config: unknown = parseJsonc(tree.read(folder, "tsconfig.json") ?? "");
  const base = inFolder(folder, textsOf(valueAt(config, "compilerOptions", "baseUrl"))[0] ?? "");
  const aliases = entriesOf(valueAt(config, "compilerOptions", "paths")).flatMap(([, paths]) => textsOf(paths));
  const references = entriesOf(valueAt(config, "references")).flatMap(([, each]) => textsOf(valueAt(each, "path")));
  return [...aliases.map((path) => inFolder(base, path)), ...references.map((path) => inFolder(folder, path))];
}

function managerOf(tree: Tree, folder: string): string {
  for (const above of upwardsFrom(folder)) {
    const manager =
      /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(String(valueAt(manifestIn(tree, above), "packageManager")))?.[0] ??
      Object.entries(NODE_LOCKS).find(([lock]) => tree.has(above, lock))?.[1] ??
      (tree.has(above, "pnpm-workspace.yaml") ? "pnpm" : undefined);
    if (manager) return manager;
  }
  return "npm";
}

/** A script that only prints that there is nothing to run, such as the one that `npm init` writes. */
const PLACEHOLDER = /^\s*(?:echo\s+(?:"[^"$`]*"|'[^']*'|[\w .:!-]*?)\s*(?:(?:&&|;)\s*exit \d)?\s*)?$/;

function commandsIn(tree: Tree, folder: string): ReturnType<Project["commands"]> {
  const [scripts, manager] = [scriptsIn(tree, folder), managerOf(tree, folder)];
  // `bun test` starts Bun's own runner and ignores the script, so Bun needs `run`.
  const commandFor = (name: string) =>
    name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
  const hasStubs = makesStubs(tree.read("", "package.json"));
  return Object.fromEntries(
    Object.entries({ ...SCRIPT_NAMES, ...(hasStubs && { build: [] }) }).map(([kind, names]) => [
      kind,
      names.filter((name) => !PLACEHOLDER.test(scripts.get(name) ?? "")).map(commandFor),
    ]),
  );
}
