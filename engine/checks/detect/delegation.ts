// Follows the programs that delegate to scripts, targets or workspace members, such as npm, turbo and make.
import { parseArgs } from "node:util";
import { parse as parseJsonc } from "jsonc-parser";
import picomatch from "picomatch/posix";
import { defaultMembersIn } from "./cargo.ts";
import type { Family } from "./languages.ts";
import { targetsIn } from "./make.ts";
import { scriptsIn } from "./node.ts";
import type { Project } from "./project.ts";
import type { Survey } from "./survey.ts";
import { entriesOf, inFolder, isWithin, memberMatcher, parentOf, textsOf, upwardsFrom, valueAt } from "./tree.ts";

/** One call of a program, with callbacks by which its delegator reports what the call runs. */
export interface Call {
  survey: Survey;
  folder: string;
  program: string;
  args: string[];
  /** Reports a script. `context` is what the caller passes to it, and `family` is assumed for unknown programs. */
  script(folder: string, script: string, context: string[], family?: Family): void;
  step(folder: string, words: string[], isDriver?: true): void;
}

/** Reports what a call runs. If it cannot tell, it reports nothing and returns false. */
type Delegator = (call: Call) => boolean;

/** Splits arguments into words, the values of the flags in `valued`, and all other flags. */
function split(args: string[], valued: string[]) {
  const options = Object.fromEntries(valued.map((name) => [name, { type: "string" as const }]));
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  return {
    words: tokens.flatMap((token) => (token.kind === "positional" ? token.value : [])),
    values: (...names: string[]) => given.flatMap(({ name, value }) => (names.includes(name) ? (value ?? []) : [])),
    flags: [...new Set(given.flatMap(({ name, index }) => (valued.includes(name) ? [] : (args[index] ?? []))))],
  };
}

/** The folder of the workspace that a folder belongs to, or else the folder itself. */
const homeOf = ({ survey }: Call, folder: string, family: Family) =>
  survey.in(folder).find((project) => project.family === family)?.workspace ?? folder;

/** The members that filters select by name or path. Undefined if a filter depends on git or the dependency graph. */
function membersNamed(call: Call, folder: string, filters: string[]): Project[] | undefined {
  if (filters.some((filter) => !filter || /\.\.\.|[[\]^!]/.test(filter))) return undefined;
  const members = call.survey.membersOf(homeOf(call, folder, "node"), "node");
  const names = (filter: string, { name = "", folder: path }: Project) =>
    picomatch.isMatch(name, filter, { bash: true }) ||
    memberMatcher(folder, [filter.replace(/^\{(.*)\}$/, "$1")])(path) ||
    (call.program === "npm" && parentOf(path) === inFolder(folder, filter));
  const isEachFound = filters.every((filter) => members.some((member) => names(filter, member)));
  if (members.length === 0 || !isEachFound) return undefined;
  return members.filter((member) => filters.length === 0 || filters.some((filter) => names(filter, member)));
}

function runPackageScript(call: Call, folders: string[], name: string, context: string[]): boolean {
  const having = folders
    .map((folder) => ({ folder, scripts: scriptsIn(call.survey.tree, folder) }))
    .filter(({ scripts }) => scripts.has(name));
  for (const { folder, scripts } of having) {
    for (const script of [`pre${name}`, name, `post${name}`].flatMap((each) => scripts.get(each) ?? []))
      call.script(folder, script, context, "node");
  }
  return having.length > 0;
}

const foldersOf = (projects: Project[] = []) => projects.map(({ folder }) => folder);

const EVERY_MEMBER = /^(?:-r|--recursive|--?ws|--workspaces)$/;
/** These change the order or the output, and not what runs. */
const HARMLESS =
  /^(?:-[AWptvis]+|--(?:all|if-present|parallel|sequential|stream|silent|no-bail|no-sort|aggregate-output|topological(?:-dev)?|verbose|interlaced|continue))$/;
const SCHEDULING = ["workspace-concurrency", "concurrency", "reporter", "loglevel", "jobs", "j"];
const changesSteps = (flag: string) => !HARMLESS.test(flag) && !EVERY_MEMBER.test(flag);

const packageManager: Delegator = (call) => {
  const { program, survey } = call;
  const selectors = program === "npm" ? ["workspace", "w"] : ["filter", "F"];
  const args = call.args.map((arg) => (arg === "-ws" ? "--workspaces" : arg));
  const { words, values, flags } = split(args, [...selectors, "prefix", "dir", "C", "cwd", ...SCHEDULING]);
  const from = inFolder(call.folder, values("prefix", "dir", "C", "cwd")[0] ?? "");
  const filters = values(...selectors);
  let isFanOut = filters.length > 0 || flags.some((flag) => EVERY_MEMBER.test(flag));
  if (program === "yarn" && /^workspaces?$/.test(words[0] ?? "")) {
    const [word, second = ""] = words.splice(0, 2);
    if (word === "workspace") filters.push(second);
    isFanOut = true;
  } else if (program === "pnpm" && words[0] === "recursive") isFanOut = Boolean(words.shift());
  const isRun = /^run(?:-script)?$/.test(words[0] ?? "");
  const [name = "", ...passed] = words.slice(isRun ? 1 : 0);
  // Without `run`, npm knows only its own commands, and `bun test` is Bun's runner.
  if (!isRun && ((program === "npm" && name !== "test") || (program === "bun" && name === "test" && !isFanOut)))
    return false;
  const context = [...flags.filter(changesSteps), ...passed];
  if (flags.some((flag) => /^--(?:since|include|exclude|from|no-private)|^-w$|^--workspace-root/.test(flag)))
    return false;
  const nearest = upwardsFrom(from).find((folder) => survey.tree.has(folder, "package.json")) ?? from;
  return runPackageScript(call, isFanOut ? foldersOf(membersNamed(call, from, filters)) : [nearest], name, context);
};

/** `run-s lint test:*` runs the package's own scripts. */
const scriptList: Delegator = (call) => {
  const names = [...scriptsIn(call.survey.tree, call.folder).keys()];
  const asPath = (name: string) => name.replaceAll(":", "/");
  const matches = split(call.args, []).words.map((glob) =>
    names.filter((name) => glob && picomatch.isMatch(asPath(name), asPath(glob))),
  );
  if (matches.length === 0 || matches.some((each) => each.length === 0)) return false;
  return matches.flat().every((name) => runPackageScript(call, [call.folder], name, []));
};

/** Turborepo, Nx and Lerna run each member's script, and may first build what it needs. */
const taskRunner: Delegator = (call) => {
  const { program, folder, survey } = call;
  const { words, values, flags } = split(call.args, ["filter", "F", "scope", "t", "target", "targets", ...SCHEDULING]);
  const [verb = "", ...rest] = words;
  const tasks = program === "nx" ? values("t", "target", "targets").join().split(",") : verb === "run" ? rest : words;
  const members = membersNamed(call, folder, values("filter", "F", "scope"));
  const isPartial = flags.some((flag) => /^--(?:affected|since|ignore|exclude|projects)|^-p$/.test(flag));
  if (!members || isPartial || (program !== "turbo" && verb !== (program === "nx" ? "run-many" : "run"))) return false;

  const turbo: unknown = parseJsonc(
    survey.tree.read(folder, "turbo.json") ?? survey.tree.read(folder, "turbo.jsonc") ?? "",
  );
  const preparesAny = entriesOf(valueAt(turbo, "tasks") ?? valueAt(turbo, "pipeline")).some(
    ([task, rule]) =>
      tasks.includes(task.replace(/.*#/, "")) &&
      (task.startsWith("//") || textsOf(valueAt(rule, "dependsOn")).length > 0),
  );
  const ran = tasks.filter((task) => runPackageScript(call, foldersOf(members), task, flags.filter(changesSteps)));
  // Nx also has targets that no script shows.
  if (program === "nx" || ran.length === 0) call.step(folder, [program, ...call.args]);
  else if (program === "turbo" ? preparesAny : survey.tree.has(folder, "nx.json"))
    call.step(folder, [program, ...call.args], true);
  return true;
};

const make: Delegator = (call) => {
  const { words, values, flags } = split(call.args, ["C", "directory"]);
  const folder = inFolder(call.folder, values("C", "directory")[0] ?? "");
  const targets = targetsIn(call.survey.tree, folder);
  const [goals, variables] = [words.filter((word) => !word.includes("=")), words.filter((word) => word.includes("="))];
  const context = [...variables, ...flags.filter((flag) => !/^(?:-s|-j\d*|--no-print-directory)$/.test(flag))];
  if (goals.length === 0 || !goals.every((goal) => targets.has(goal))) return false;
  const reached = new Set(goals);
  for (const goal of reached) for (const each of targets.get(goal)?.prerequisites ?? []) reached.add(each);
  // If no recipe is visible, it comes from an included file or a pattern rule, which are not followed.
  if (![...reached].some((goal) => targets.get(goal)?.recipe.length)) return false;
  for (const line of [...reached].flatMap((goal) => targets.get(goal)?.recipe ?? [])) {
    const ignoresFailure = /^[@+]*-/.test(line);
    call.script(folder, line.replace(/^[@+-]+/, ""), ignoresFailure ? [...context, "-"] : context);
  }
  return true;
};

const cargo: Delegator = (call) => {
  const { survey } = call;
  const { words, values, flags } = split(call.args, ["p", "package", "exclude", "manifest-path"]);
  const folder = parentOf(inFolder(call.folder, values("manifest-path")[0] ?? "Cargo.toml"));
  const home = homeOf(call, folder, "rust");
  const all = [...survey.in(home), ...survey.membersOf(home, "rust")].filter(
    ({ family, name }) => family === "rust" && name,
  );
  const isWhole = (flag: string) => flag === "--workspace" || flag === "--all";
  const [named, defaults] = [values("p", "package"), defaultMembersIn(survey.tree, folder)];
  const own = all.filter((project) => project.folder === folder);

  let chosen = own.length > 0 || folder !== home ? own : all;
  if (flags.some(isWhole)) chosen = all.filter(({ name = "" }) => !values("exclude").includes(name));
  else if (named.length > 0) chosen = all.filter(({ name = "" }) => named.includes(name));
  else if (defaults.length > 0) {
    const isDefault = memberMatcher(folder, defaults);
    chosen = all.filter((each) => isDefault(each.folder) || (each.folder === folder && defaults.includes(".")));
  }
  for (const each of chosen) call.step(each.folder, ["cargo", ...words, ...flags.filter((flag) => !isWhole(flag))]);
  return chosen.length > 0;
};

/** Maven and Gradle run a task in the folder's project and in every module below it. */
const jvmBuild: Delegator = (call) => {
  const { survey, folder, program, args } = call;
  if (args.some((arg) => /^(?:-pl?|-f|--projects?|--file|--project-dir)(?:=|$)|^:/.test(arg))) return false;
  const below = survey.membersOf(homeOf(call, folder, "jvm"), "jvm").filter((each) => isWithin(each.folder, folder));
  const words = [program.replace(/w$/, ""), ...args.filter((arg) => !/^(?:-q|-B|--quiet|--batch-mode)$/.test(arg))];
  for (const each of new Set([folder, ...foldersOf(below)])) call.step(each, words);
  if (below.some((each) => each.folder !== folder)) call.step(folder, [program, ...args, "(all modules)"], true);
  return true;
};

export const DELEGATORS: ReadonlyMap<string, Delegator> = new Map(
  Object.entries({
    "npm pnpm yarn bun": packageManager,
    "npm-run-all run-s run-p": scriptList,
    "turbo nx lerna": taskRunner,
    "make gmake": make,
    cargo,
    "mvn mvnw gradle gradlew": jvmBuild,
  }).flatMap(([programs, delegator]) => programs.split(" ").map((program) => [program, delegator] as const)),
);
