import { parseArgs } from "node:util";
import type { Command, FlagKind } from "../../core/commands.ts";
import { usageError } from "../../core/errors.ts";
import { nearest } from "../../core/text/nearest.ts";
import type { Invocation } from "./command.ts";

export function readArguments(name: string, command: Command, args: string[]): Invocation {
  const flags: Record<string, FlagKind> = { ...command.flags, json: "switch", help: "switch" };
  const options = Object.fromEntries(
    Object.entries(flags).map(([flag, kind]) => [flag, { type: kind === "switch" ? "boolean" : "string" } as const]),
  );
  const usage = `Usage: aidlc ${name} ${command.usage ?? ""}`.trim();
  // A request or a note may start with a dash. If it has a space in it, it is not taken for a flag.
  const masked = args.map((arg) => (/^-[^=]*\s/.test(arg) ? "text" : arg));
  const hasFlags = masked.some((arg) => arg.startsWith("-"));
  const tokens = hasFlags ? parseArgs({ args: masked, options, strict: false, tokens: true }).tokens : [];
  const values = new Map<string, string | undefined>();
  const words = hasFlags ? [] : [...args];

  for (const token of tokens) {
    if (token.kind === "option-terminator") continue;
    if (token.kind === "positional") words.push(args[token.index] ?? "");
    else if (token.name === "h") values.set("help", undefined);
    else if (!Object.hasOwn(flags, token.name)) {
      const guess = nearest(token.name, Object.keys(flags));
      throw usageError(`There is no flag ${token.rawName}.`, `${guess ? `Did you mean --${guess}? ` : ""}${usage}`);
    } else if ((flags[token.name] === "switch") !== (token.value === undefined)) {
      throw usageError(`${token.rawName} ${token.value === undefined ? "needs a" : "takes no"} value.`, usage);
    } else values.set(token.name, token.inlineValue === false ? args[token.index + 1] : token.value);
  }

  const [fewest, most] = command.words ?? [0, 0];
  if (!values.has("help") && (words.length < fewest || words.length > most)) {
    throw usageError(`aidlc ${name} was given too ${words.length < fewest ? "few" : "many"} arguments.`, usage);
  }
  return { cwd: process.cwd(), words, text: (flag) => values.get(flag), has: (flag) => values.has(flag) };
}
