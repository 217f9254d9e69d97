// Finds scripts and recipes that used to fail with their checks, and no longer do.
import type { Statement } from "unbash";
import type { FileVersions, Weakening } from "../../../core/model/test-changes.ts";
import { syntaxOf } from "../../../core/shell/read.ts";
import { splitLines, withoutBom } from "../../../core/text/encoding.ts";
import { jsonIn } from "../../../core/text/json.ts";
import { oneLine } from "../../../core/text/phrases.ts";
import { Manifest } from "../validators.ts";

/** One line of shell, in a script or a target. */
interface Step {
  name: string;
  line: number;
  text: string;
  /** The commands whose failure fails the step, and those whose failure does not. */
  heeded: string[];
  ignored: string[];
}

const CHECK_NAME =
  /(?:^|[^a-z]|^pre|^post)(?:tests?|lint|build|types|type-?check|check|tsc|ci|verify|e2e|unit|coverage)(?![a-z])/i;
const CHECK_COMMAND =
  /\b(?:test|pytest|unittest|tox|vitest|jest|mocha|eslint|biome|ruff|mypy|tsc|clippy|vet|golangci-lint)\b/;
const HOUSEKEEPING =
  /^(?:rm|rmdir|mkdir|cp|mv|echo|printf|true|:|exit|cd|kill|pkill|set|cat|touch|test|\[|which|command|export)(?: |$)/;

export function ignoredFailures({ path, before, after }: FileVersions): Weakening[] {
  if (before === undefined || after === undefined) return [];
  const stepsIn = path.endsWith(".json") ? scriptsIn : recipesIn;
  const [old, now] = [stepsIn(withoutBom(before)), stepsIn(withoutBom(after))];
  const commandsOf = (steps: Step[], name: string, which: "heeded" | "ignored") =>
    steps.filter((step) => step.name === name).flatMap((step) => step[which]);
  return now.flatMap(({ name, line, text, ignored }) => {
    const [wasHeeded, isHeeded] = [commandsOf(old, name, "heeded"), commandsOf(now, name, "heeded")];
    const isNewlyIgnored = (command: string) =>
      (CHECK_NAME.test(name) || CHECK_COMMAND.test(command)) &&
      !commandsOf(old, name, "ignored").includes(command) &&
      wasHeeded.some((was) => programOf(was) === programOf(command) && !isHeeded.includes(was));
    return ignored.some(isNewlyIgnored)
      ? { kind: "failure-ignored" as const, file: path, line, test: name, detail: oneLine(text, 160) }
      : [];
  });
}

const programOf = (command: string) => command.split(" ")[0];

function scriptsIn(manifest: string): Step[] {
  const lines = splitLines(manifest);
  const start = lines.findIndex((line) => line.includes('"scripts"'));
  return Object.entries(Manifest.safeParse(jsonIn(manifest)).data?.scripts ?? {}).flatMap(([name, text]) => {
    const line = lines.findIndex((each, index) => index >= start && each.includes(JSON.stringify(name))) + 1;
    return typeof text === "string" ? { name, line, text, ...commandsIn(text, true) } : [];
  });
}

function recipesIn(makefile: string): Step[] {
  const lines = splitLines(makefile);
  const exempt = lines.flatMap((line) => /^\.IGNORE\s*:([^#]*)/.exec(line)?.[1]?.trim().split(/\s+/) ?? []);
  const ignoresAll = exempt.includes("") || /^MAKEFLAGS\s*[+:]?=.*(?:\s-[a-z]*i\b|--ignore-errors)/m.test(makefile);
  const steps: Step[] = [];
  let targets: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    let text = lines[index] ?? "";
    while (text.endsWith("\\")) text = `${text.slice(0, -1)} ${lines[++index] ?? ""}`;
    const rule = /^([^\s#:=][^#:=]*)::?(?!=)[^;#]*(?:;(.*))?/.exec(text);
    if (rule) targets = rule[1]?.trim().split(/\s+/) ?? [];
    const [, prefix = "", recipe] = /^\s*([-@+\s]*)(.+)/.exec(text.startsWith("\t") ? text : (rule?.[2] ?? "")) ?? [];
    // To the shell, `$(GO)` would be a command of its own.
    const script = recipe
      ?.replace(/(?<!\$)\$[({]([^(){}]*)[)}]/g, (_, name) => name.replace(/\W/g, "_"))
      .replaceAll("$$", "$");
    for (const name of script ? targets : []) {
      const counts = !prefix.includes("-") && !ignoresAll && !exempt.includes(name);
      steps.push({ name, line, text, ...commandsIn(script ?? "", counts) });
    }
  }
  return steps;
}

type Command = Statement["command"];

function commandsIn(script: string, counts: boolean): Pick<Step, "heeded" | "ignored"> {
  const found = { heeded: [] as string[], ignored: [] as string[] };
  const text = ({ pos, end }: Command) => script.slice(pos, end);
  const passesFailureOn = (command: Command) => /\bexit(?!\s+0\b)|\bfalse\b|\$\?|=1\b/.test(text(command));
  const stopsAtFailure = /\bset\s+-\w*e/.test(script);

  function readList(statements: readonly Statement[], isHeeded: boolean): void {
    for (const [index, { command, background }] of statements.entries()) {
      const rest = statements.slice(index + 1);
      const isKept = rest.length === 0 || stopsAtFailure || rest.some((each) => /\$\?/.test(text(each.command)));
      read(command, isHeeded && isKept && (!background || /\bwait\b/.test(script)));
    }
  }

  function read(command: Command, isHeeded: boolean): void {
    if (command.type === "AndOr") {
      for (const [index, each] of command.commands.entries()) {
        const fallback = command.commands[command.operators.indexOf("||", index) + 1];
        const hasFallback = command.operators.includes("||", index) && fallback !== undefined;
        read(
          each,
          isHeeded &&
            (!hasFallback || passesFailureOn(fallback) || CHECK_COMMAND.test(programOf(text(fallback)) ?? "")),
        );
      }
    } else if (command.type === "Pipeline") {
      for (const each of command.commands)
        read(each, isHeeded && (each === command.commands.at(-1) || script.includes("pipefail")));
    } else if (command.type === "Subshell" || command.type === "BraceGroup" || command.type === "For") {
      readList(command.body.commands, isHeeded);
    } else if (command.type === "If") {
      // `if …; then exit 1; fi` fails the step wherever it stands.
      if (passesFailureOn(command)) found[counts ? "heeded" : "ignored"].push(text(command));
      else readList(command.then.commands, isHeeded);
    } else if (command.type === "Command") {
      const words = [command.name, ...command.args].map((word) => word?.text).join(" ");
      if (command.name && !HOUSEKEEPING.test(words)) found[isHeeded ? "heeded" : "ignored"].push(words);
    }
  }

  readList(syntaxOf(script).commands, counts);
  return found;
}
