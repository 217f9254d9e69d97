// What a command comes down to, once its scripts, Make targets and workspaces are followed: which programs run in which
// folders. Two commands that share a step run the same thing. What cannot be followed is one step, in its own folder.
import type { SyntaxNode } from "unbash";
import { assignmentsOf, childrenOf, syntaxOf, wordsOf } from "../../../core/shell/read.ts";
import { type Call, DELEGATORS } from "./delegation.ts";
import { type Family, familyOfProgram, programIn } from "./languages.ts";
import type { Survey } from "./survey.ts";
import { inFolder } from "./tree.ts";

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
    for (const child of childrenOf(node)) visit(child);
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
