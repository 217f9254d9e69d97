// What a command comes down to, once its scripts, Make targets and workspaces are followed: which programs run in which
// folders. Two commands that share a step run the same thing. What cannot be followed is one step, in its own folder.

import { parseArgs } from "node:util";
import { parse as parseJsonc } from "jsonc-parser";
import picomatch from "picomatch/posix";
import type { SyntaxNode } from "unbash";
import { assignmentsOf, syntaxOf, visitChildren, wordsOf } from "../../../core/shell/read.ts";
import { defaultMembersIn } from "./cargo.ts";
import { type Family, familyOfProgram, programIn } from "./languages.ts";
import { targetsIn } from "./make.ts";
import { scriptsIn } from "./node.ts";
import type { Project } from "./project.ts";
import type { Survey } from "./survey.ts";
import { entriesOf, inFolder, isWithin, memberMatcher, parentOf, textsOf, upwardsFrom, valueAt } from "./tree.ts";

export interface Step {
  folder: string;
  words: string[];
  /** The variables and arguments that the commands above it pass down. */
  passed: string[];
  /** Absent if the program may run code in any language. */
  family?: Family;
  /** Set if the step only builds what the other steps need, and tests nothing itself. */
  isDriver?: true;
  /** Two steps have the same key only if either can replace the other. */
  key: string;
}

/** These programs check nothing, and start nothing that does. */
const CHORES = new Set("echo printf true false : exit set mkdir rm rimraf cp mv touch sleep".split(" "));
/** These run the command that follows them. */
const WRAPPERS = new Set(["env", "cross-env", "time", "exec", "npx", "bunx"]);
/** In a package's script, any other program is taken for one of its dependencies. */
const GENERAL_TOOLS = /^(?:sh|bash|zsh|docker.*|just|task|make|bazel.*|concurrently|wireit|dotenv|xargs|find)$|[/$]/;
/** Scripts that call each other without end, or fan out beyond reason, are followed no further than this. */
const MOST_CALLS = 20_000;

export function stepsOf(survey: Survey, folder: string, command: string): Step[] {
  const steps: Step[] = [];
  let calls = 0;

  function runScript(place: Place, script: string): void {
    const id = `${place.folder}\0${script}`;
    if (place.callers.includes(id)) return;
    const { commands, isStrict } = commandsIn(script);
    // A script that may swallow a failure cannot replace the commands within it, so it becomes part of their keys.
    const inner = { ...place, callers: [...place.callers, id], context: [...place.context, ...(isStrict ? [] : [id])] };
    if (!commands || ++calls > MOST_CALLS) {
      add({ ...inner, family: undefined }, [script]);
      return;
    }
    let context = inner.context;
    for (const { path, words } of commands) {
      if (words[0] === "export") context = [...context, ...words];
      else runProgram({ ...inner, context, folder: inFolder(place.folder, path) }, words);
    }
  }

  function runProgram(outer: Place, words: string[]): void {
    const start = words.findIndex(
      (word, index) => !/^\w+=/.test(word) && !(WRAPPERS.has(word) && !words[index + 1]?.startsWith("-")),
    );
    const [first = "", ...rest] = start < 0 ? [] : words.slice(start);
    const variables = words.slice(0, start).filter((word) => !WRAPPERS.has(word));
    const place = { ...outer, context: [...outer.context, ...variables] };
    if (!first || CHORES.has(first)) return;
    const family = familyOfProgram(first) ?? (GENERAL_TOOLS.test(first) ? undefined : place.family);
    const call: Call = {
      survey,
      folder: place.folder,
      program: programIn(first),
      args: rest,
      script: (folder, script, context, family) =>
        runScript({ ...place, folder, family, context: [...place.context, ...context] }, script),
      step: (folder, words, isDriver) => add({ ...place, folder, family }, words, isDriver),
    };
    if (!DELEGATORS.get(call.program)?.(call)) add({ ...place, family }, [first, ...rest]);
  }

  function add({ folder, family, context }: Place, words: string[], isDriver?: true): void {
    steps.push({ folder, words, passed: context, family, isDriver, key: JSON.stringify([folder, context, words]) });
  }

  runScript({ folder, context: [], callers: [] }, command);
  return steps;
}

interface Place {
  folder: string;
  /** Variables and arguments from above, which may change what a step does. */
  context: string[];
  callers: string[];
  family?: Family;
}

/** A script's simple commands, each with the folder that `cd` has led to. Absent if a folder cannot be told. */
function commandsIn(script: string): { commands?: { path: string; words: string[] }[]; isStrict: boolean } {
  const tree = syntaxOf(script);
  const commands: { path: string; words: string[] }[] = [];
  let [path, isKnown, isStrict] = ["", !tree.errors?.length, true];

  function visit(node: SyntaxNode): void {
    if (node.type === "Command") {
      const words = wordsOf(node);
      const [program, target = "~"] = words;
      if (program !== "cd" && program !== "pushd") commands.push({ path, words: [...assignmentsOf(node), ...words] });
      else if (/^[-/~]|[$`*]/.test(target)) isKnown = false;
      else path = inFolder(path, target);
      return;
    }
    isStrict &&= passesFailureOn(node);
    const before = path;
    visitChildren(node, visit);
    if (node.type === "Subshell") path = before;
  }

  visit(tree);
  return { commands: isKnown ? commands : undefined, isStrict };
}

function passesFailureOn(node: SyntaxNode): boolean {
  if (node.type === "Script" || node.type === "CompoundList") return node.commands.length <= 1;
  if (node.type === "AndOr") return node.operators.every((operator) => operator === "&&");
  return node.type === "Subshell" || (node.type === "Statement" && !node.background);
}

// Follows the programs that delegate to scripts, targets or workspace members, such as npm, turbo and make.

/** One call of a program, with callbacks by which its delegator reports what the call runs. */
interface Call {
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

const DELEGATORS: ReadonlyMap<string, Delegator> = new Map(
  Object.entries({
    "npm pnpm yarn bun": packageManager,
    "npm-run-all run-s run-p": scriptList,
    "turbo nx lerna": taskRunner,
    "make gmake": make,
    cargo,
    "mvn mvnw gradle gradlew": jvmBuild,
  }).flatMap(([programs, delegator]) => programs.split(" ").map((program) => [program, delegator] as const)),
);
