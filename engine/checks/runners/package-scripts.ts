// Finds the scripts that a package manager, or a tool on top of one, would run for a command.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch/posix";
import { orNothing } from "../../../core/errors.ts";
import { shellWord } from "../../../core/text/phrases.ts";
import { documentIn } from "../../../core/text/yaml-document.ts";
import { hasOption, valuesOf, withoutOptions } from "./probes/arguments.ts";
import type { Called } from "./steps.ts";
import { filesIn, type Tree } from "./tree.ts";

interface Package {
  folder: string;
  name?: string;
  version?: string;
  scripts?: Record<string, unknown>;
  workspaces?: string[] | { packages?: string[] };
}

const FOLDER_OPTIONS = ["--prefix", "-C", "--dir", "--cwd"];
const FILTER_OPTIONS = ["--workspace", "--filter", "-F"];

/** Undefined if the words are no such call, or if it is not certain which scripts they run. */
export function scriptsOf([program = "", ...all]: readonly string[], cwd: string, tree: Tree): Called[] | undefined {
  const end = all.includes("--") ? all.indexOf("--") : all.length;
  const args = all.slice(0, end).map((arg) => (program === "npm" && arg === "-w" ? "--workspace" : arg));
  const isManager = /^(?:npm|pnpm|yarn|bun)$/.test(program) || (program === "node" && args[0] === "--run");
  if (!isManager && !/^(?:turbo|run-s|npm-run-all)$/.test(program)) return undefined;
  const own = packageAround(resolve(cwd, valuesOf(args, ...FOLDER_OPTIONS)[0] ?? "."), tree);
  if (!own) return undefined;
  const plain = withoutOptions(args, ...FOLDER_OPTIONS, ...FILTER_OPTIONS, "--concurrency");
  const words = plain.filter((arg) => !arg.startsWith("-"));
  const filters = valuesOf(args, ...FILTER_OPTIONS);

  if (program === "run-s" || program === "npm-run-all") {
    if (hasOption(args, "-p", "--parallel") || words.some((word) => word.includes(" "))) return undefined;
    // In these patterns, `:` divides a name as `/` does a path.
    const asPath = (name: string) => name.replaceAll(":", "/");
    const matching = (word: string) =>
      Object.keys(own.scripts ?? {}).filter((name) => picomatch.isMatch(asPath(name), asPath(word)));
    return words.flatMap(matching).flatMap((name) => withHooks(own, name, [], tree));
  }

  const isEach = program === "yarn" && words[0] === "workspaces";
  if (program === "yarn" && words[0] === "workspace") filters.push(words.splice(0, 2)[1] ?? "");
  else if (isEach) words.splice(0, words[1] === "foreach" ? 2 : 1);
  const saysRun = /^run(?:-script)?$/.test(words[0] ?? "");
  const [first = "", ...others] = saysRun ? words.slice(1) : words;
  const name = first === "t" && !saysRun ? "test" : first;
  if (!saysRun && (program === "bun" || (program === "npm" && name !== "test"))) return undefined;

  const isMany =
    isEach || program === "turbo" || filters.length > 0 || hasOption(args, "-r", "--recursive", "--workspaces", "-ws");
  const packages = isMany ? membersOf(own, filters, tree) : [own];
  const names = program === "turbo" ? [name, ...others] : [name];
  // npm keeps the options after the script's name for itself, and the others hand them on.
  const after = program === "turbo" ? [] : program === "npm" ? others : plain.slice(plain.indexOf(first) + 1);
  const handedOn = [...after, ...all.slice(end + 1)];
  const hasHooks =
    program !== "node" &&
    !hasOption(args, "--ignore-scripts") &&
    !(program === "yarn" && existsSync(join(own.folder, ".yarnrc.yml")));
  const called = packages?.flatMap((each) =>
    names.flatMap((script) =>
      withHooks(each, script, handedOn, tree)
        .filter((call) => hasHooks || call.name === script)
        .map((call) => ({ ...call, lane: isMany ? `${each.folder}#${script}` : undefined })),
    ),
  );
  return called?.length ? called : undefined;
}

function packageIn(folder: string, tree: Tree): Package | undefined {
  const manifest = orNothing(() => JSON.parse(tree.textOf(join(folder, "package.json")).trim()));
  return manifest ? { ...manifest, folder } : undefined;
}

const packageAround = (folder: string, tree: Tree): Package | undefined =>
  packageIn(folder, tree) ?? (folder.startsWith(tree.root + sep) ? packageAround(dirname(folder), tree) : undefined);

/** The workspace's members that the filters select. Undefined if a filter selects by dependencies or by changes. */
function membersOf({ folder, workspaces }: Package, filters: readonly string[], tree: Tree): Package[] | undefined {
  if (filters.some((filter) => /\.\.\.|[![{^]/.test(filter))) return undefined;
  const ofPnpm = orNothing(() => documentIn(tree.textOf(join(folder, "pnpm-workspace.yaml"))).toJS().packages);
  const listed: unknown = ofPnpm ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages);
  if (!Array.isArray(listed)) return undefined;
  const tidy = (glob: unknown) => String(glob).replace(/^(!?)\.\/|\/$/g, "$1");
  const globs = listed.map(tidy);
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => glob && !glob.startsWith("!")),
    { ignore },
  );
  return filesIn(folder, (name) => name === "node_modules" || name.startsWith("."), 5).flatMap((file) => {
    const path = relative(folder, dirname(file)).split(sep).join("/");
    const member = basename(file) === "package.json" && path && isMember(path) && packageIn(dirname(file), tree);
    const isChosen = (filter: string) =>
      member && [path, member.name ?? path].some((each) => picomatch.isMatch(each, tidy(filter) || "."));
    return member && (filters.length === 0 || filters.some(isChosen)) ? member : [];
  });
}

/** A script with its `pre` and `post` scripts, in the order in which they run. */
function withHooks(owner: Package, script: string, args: readonly string[], tree: Tree): Called[] {
  const { folder, scripts = {} } = owner;
  if (typeof scripts[script] !== "string") return [];
  const folders = [folder];
  for (let above = folder; above.startsWith(tree.root + sep); above = dirname(above)) folders.push(dirname(above));
  const programs = folders.map((each) => join(each, "node_modules/.bin")).join(":");
  return [`pre${script}`, script, `post${script}`].flatMap((name) => {
    const text = scripts[name];
    if (typeof text !== "string") return [];
    const facts = { npm_lifecycle_event: name, npm_package_name: owner.name, npm_package_version: owner.version };
    const variables = Object.entries(facts).map(([key, value]) => `${key}=${shellWord(String(value ?? ""))}`);
    return {
      name,
      cwd: folder,
      line: [text, ...(name === script ? args.map(shellWord) : [])].join(" "),
      surround: (line) =>
        `cd ${shellWord(folder)} && export PATH=${shellWord(programs)}:"$PATH" ${variables.join(" ")} && ${line}`,
    };
  });
}
