// What a shell offers at the Tab key: commands and flags from the command table, and names from the project.

import { COMMANDS, FIRST_WORDS, familyOf, type NameKind } from "../../core/commands.ts";
import { attempt } from "../../core/errors.ts";
import { listFolder } from "../../core/files/read.ts";
import { requireRoot } from "../../core/files/root.ts";
import { SPACES } from "../../core/layout.ts";
import { LAYERS, PHASES } from "../../core/model/graph.ts";
import { DEPTHS } from "../../core/model/route.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { HOSTS } from "../../protocols/hosts/index.ts";
import { loadMethod } from "../../protocols/load.ts";
import { allIntents } from "../records/find.ts";
import { spaceNamed } from "../records/spaces.ts";

type Offer = [word: string, meaning?: string];

const plain = (words: Iterable<string>): Offer[] => [...words].map((word) => [word]);
const root = () => requireRoot(process.cwd());
const method = () => loadMethod(root(), spaceNamed(root(), undefined));
const stages = () => plain(method().stages.keys());
const latestIntents = () => allIntents(root()).slice(0, 50);

const NAMES: Record<NameKind, () => Offer[]> = {
  intent: () => latestIntents().map(({ ref, salvaged }) => [ref.id, salvaged?.request]),
  scope: () => [...method().scopes].map(([name, { header, body }]) => [name, header.description ?? body]),
  agent: () => plain(method().agents.keys()),
  depth: () => plain(DEPTHS),
  host: () => plain(HOSTS.map(({ name }) => name)),
  layer: () => plain([...LAYERS.slice(0, -1), ...PHASES]),
  space: () => plain(listFolder(root(), SPACES).map(({ name }) => name)),
  stage: stages,
  stages,
};

/** The choices that a usage line spells out after `lead`, as in `--format text|sarif`. */
const spelledOut = (usage: string, lead: string) =>
  plain(new RegExp(`${lead}([a-z]+(?:\\|[a-z]+)+)`).exec(usage)?.[1]?.split("|") ?? []);

const membersOf = (first: string): Offer[] =>
  familyOf(first).map(([name, { summary }]) => [name.slice(first.length + 1), summary]);

function offersAfter(words: string[], typed: string): Offer[] {
  const [first, second] = words[0] === "help" ? words.slice(1) : words;
  if (first === undefined) {
    const meaningOf = (word: string) =>
      COMMANDS.get(word)?.summary ??
      membersOf(word)
        .map(([name]) => name)
        .join(", ");
    return [...FIRST_WORDS.map((word): Offer => [word, meaningOf(word)]), ["help", "Show flags and examples"]];
  }
  const name = COMMANDS.has(`${first} ${second}`) ? `${first} ${second}` : first;
  const { flags = {}, usage = "", wordsAre } = COMMANDS.get(name) ?? {};
  const last = words.at(-1) ?? "";
  const kind = Object.entries(flags).find(([flag]) => last === `--${flag}`)?.[1];
  if (kind === "text" || kind === "number") return spelledOut(usage, `${last} `);
  if (kind && kind !== "switch") return NAMES[kind]();
  if (typed.startsWith("-")) {
    return plain(
      [...Object.keys(flags), "json", "help"].map((flag) => `--${flag}`).filter((flag) => !words.includes(flag)),
    );
  }
  if (words.join(" ").replace(/^help /, "") !== name) return [];
  return wordsAre ? NAMES[wordsAre]() : [...membersOf(name), ...spelledOut(usage, "^")];
}

/** Completes the last of `words`. Each line is a possible word, then a tab and its meaning. */
export function complete(words: string[]): string[] {
  const typed = words.at(-1) ?? "";
  // Outside a project, or in a broken one, there are just fewer offers.
  const offers = attempt(() => offersAfter(words.slice(0, -1), typed));
  // The shell inserts a word unquoted, and folder names come from the repository.
  return (offers.problem ? [] : offers.value)
    .filter(([word]) => word.startsWith(typed) && /^[\p{L}\p{N}_.-]+$/u.test(word))
    .map(([word, meaning]) => (meaning ? `${word}\t${oneLine(meaning, 100)}` : word));
}
