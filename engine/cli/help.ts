import type { WorkflowError } from "../../core/errors.ts";
import { usageError } from "../../core/errors.ts";
import { nearest, suggest } from "../../core/text/nearest.ts";
import { screenOf } from "../terminal/screen.ts";
import { table } from "../terminal/table.ts";
import { reflowed } from "../terminal/width.ts";
import type { Command } from "./command.ts";
import { COMMANDS, FIRST_WORDS, familyOf } from "./commands.ts";
import { EXAMPLES } from "./examples.ts";

/** By first word. A person's command that is named nowhere here comes last. */
const GROUPS: Record<string, string[]> = {
  "Every day": ["status", "approve", "view", "trace", "check", "verify", "save", "load"],
  "Rules and knowledge": ["rules", "knowledge", "adr", "space"],
  "Sessions and lessons": ["sessions", "claims", "journal", "retro"],
};
const SET_UP = "Set-up";
const FOR_AGENT = "For the agent (each prints one JSON directive)";

const groupOf = (name: string, command: Command) =>
  "direct" in command
    ? FOR_AGENT
    : (Object.keys(GROUPS).find((group) => GROUPS[group]?.includes(name.replace(/ .*/, ""))) ?? SET_UP);

export const groupedCommands = (): [group: string, members: [string, Command][]][] =>
  [...Object.keys(GROUPS), SET_UP, FOR_AGENT].map((group) => [
    group,
    [...COMMANDS].filter((each) => groupOf(...each) === group),
  ]);

export function overview(): string {
  const { columns, colors } = screenOf();
  const widest = Math.max(...[...COMMANDS.keys()].map(({ length }) => length));
  const groups = groupedCommands().map(([group, members]) => {
    const rows = members.map(([name, { summary }]) => [columns < 50 ? `${name}:` : name.padEnd(widest), summary]);
    return `${colors.bold(reflowed(group, columns))}\n${table(rows, "  ")}`;
  });
  const opening =
    "aidlc delivers a team's rules to coding agents, and lets only a person approve.\nRun `aidlc init` once, then type /aidlc <request> to your agent.";
  const closing = "`aidlc help <command>` shows flags and examples. With --json, a command prints one JSON object.";
  return [reflowed(opening, columns), ...groups, reflowed(closing, columns)].join("\n\n");
}

/** Of the command, and of those that start with its name. */
export function helpFor(name: string): string {
  const { columns, colors } = screenOf();
  const pages = [...COMMANDS].filter(([known]) => known === name || known.startsWith(`${name} `));
  return pages
    .map(([known, { summary, usage }]) =>
      [
        colors.bold(reflowed(`${summary}.`, columns)),
        "",
        reflowed(`Usage: aidlc ${known} ${usage}`.trim(), columns, "  "),
        "",
        "Examples:",
        // Left unwrapped, to be copied.
        ...(EXAMPLES[known] ?? [""]).map((example) => `  aidlc ${known} ${example}`.trimEnd()),
      ].join("\n"),
    )
    .join("\n\n\n");
}

/** `second` is the word after it. The slip may be in either, or the first may be missing, as in `aidlc search`. */
export function unknownCommand(first: string, second = ""): WorkflowError {
  const members = familyOf(first).map(([name]) => name.slice(first.length + 1));
  if (members.length > 0) return usageError(`There is no command "${first} ${second}".`, suggest(second, members));
  const endingSo = [...COMMANDS.keys()].filter((name) => name.endsWith(` ${first}`));
  const guesses = endingSo.length > 0 ? endingSo : [nearest(first, [...FIRST_WORDS, "help"]) ?? []].flat();
  const guess = guesses.length > 0 ? `Did you mean ${guesses.map((name) => `"${name}"`).join(" or ")}? ` : "";
  return usageError(`There is no command "${first}".`, `${guess}\`aidlc help\` lists the commands.`);
}
