// The linters that a project has, told by their config files, and where one of their rules is switched on.
import { posix } from "node:path";
import { commandsOf } from "../../core/config.ts";
import { placeOf } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { listedByGit } from "../../core/files/git.ts";
import { peekSource } from "../../core/files/read.ts";
import { filesWithoutGit } from "../../core/files/walk.ts";
import { LIMITS } from "../../core/limits.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { oneLine, shellWord } from "../../core/text/phrases.ts";
import { mayBeTheTeams } from "../../memory/rules/sources/places.ts";
import { detectChecks } from "../checks/detect.ts";

/** A linter's own config files, and the section that it has in a file which it shares with other tools. */
const LINTERS: Record<string, { file: RegExp; section?: RegExp }> = {
  ESLint: { file: /^(?:eslint\.config\.|\.eslintrc)/ },
  Biome: { file: /^biome\.jsonc?$/ },
  oxlint: { file: /^\.oxlintrc\./ },
  Stylelint: { file: /^(?:stylelint\.config\.|\.stylelintrc)/ },
  TypeScript: { file: /^tsconfig(?:\.base)?\.json$/ },
  Ruff: { file: /^\.?ruff\.toml$/, section: /^\[tool\.ruff/m },
  flake8: { file: /^\.flake8$/, section: /^\[flake8\]/m },
  Pylint: { file: /^\.?pylintrc$/, section: /^\[tool\.pylint/m },
  mypy: { file: /^\.?mypy\.ini$/, section: /^\[(?:tool\.)?mypy\]/m },
  "golangci-lint": { file: /^\.golangci\./ },
  Clippy: { file: /^\.?clippy\.toml$/, section: /^\[(?:workspace\.)?lints\.(?:clippy|rust)\]/m },
  Checkstyle: { file: /^checkstyle.*\.xml$/ },
  detekt: { file: /^detekt.*\.ya?ml$/ },
  RuboCop: { file: /^\.rubocop\.yml$/ },
  SwiftLint: { file: /^\.swiftlint\.yml$/ },
  "clang-tidy": { file: /^\.clang-tidy$/ },
  "pre-commit": { file: /^\.pre-commit-config\.ya?ml$/ },
};
const SHARED_FILE = /^(?:pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;

export interface Linter {
  name: string;
  /** Those nearest the root come first. */
  files: string[];
}

export function lintersOf(root: string): Linter[] {
  const paths = (listedByGit(root) ?? filesWithoutGit(root))
    .filter(mayBeTheTeams)
    .sort((a, b) => a.split("/").length - b.split("/").length);
  const shared = paths.filter((path) => SHARED_FILE.test(posix.basename(path)));
  return Object.entries(LINTERS).flatMap(([name, { file, section }]) => {
    const files = [
      ...(section ? shared.filter((path) => section.test(textOf(root, path))) : []),
      ...paths.filter((path) => file.test(posix.basename(path))),
    ];
    return files.length > 0 ? { name, files } : [];
  });
}

const textOf = (root: string, path: string) => peekSource(root, path, LIMITS.definitionFile) ?? "";

/** The project's commands that lint or check types, as they would be typed in its root. */
export async function lintCommandsOf(root: string): Promise<string[]> {
  const config = (await loadConfig(root)).checks ?? detectChecks(root);
  return [...commandsOf(config, "lint"), ...commandsOf(config, "types")].map(({ folder, command }) =>
    folder ? `cd ${shellWord(folder)} && ${command}` : command,
  );
}

/** As in `"no-var": "off"`, `noVar: { level: "off" }`, `unwrap_used = "allow"` or RuboCop's `Enabled: false`. */
const VALUE_OFF =
  /^["']?\s*[:=]\s*[[{]?\s*(?:["']?(?:level|enabled|active)["']?\s*[:=]\s*)?["']?(?:off|0|false|allow)\b/i;
/** The keys and flags that open a list of rules. The groups hold those whose rules are off. */
const LIST =
  /\b(ignores?|disabled?|exclude|exclusions|allow|skip)(?![a-z])|(?<!\S)(-A)\b|\b(?:select|enable|deny|warn)\b|\brules["']?: *\{|(?<!\S)-[DW]\b/gi;

/** The number of the first line of a config or a command that names the rule, and does not switch it off. */
export function lineSwitchingOn(text: string, rule: string): number | undefined {
  const lines = splitLines(text);
  const index = lines.findIndex((line, at) => {
    const start = line.indexOf(rule);
    const [before, after] = [line.slice(0, start), line.slice(start + rule.length)];
    const isNamed = start >= 0 && !/\w-?$/.test(before) && !/^[\w-]/.test(after);
    if (!isNamed || /(?:^|\s)(?:#|\/\/)/.test(before)) return false;
    const [, key, flag] = [...[...linesAround(lines, at), before].join("\n").matchAll(LIST)].at(-1) ?? [];
    return !key && !flag && !VALUE_OFF.test([after, ...lines.slice(at + 1, at + 3)].join("\n"));
  });
  return index < 0 ? undefined : index + 1;
}

/** The lines that open what a line stands in, outermost first: those that are indented less, and a TOML table's name. */
function linesAround(lines: readonly string[], index: number): string[] {
  // A YAML list may stand as far in as its key.
  const depthOf = (line = "") => (/^\[[\w."-]+\]/.test(line) ? -1 : line.search(/[^\s-]/));
  const around: string[] = [];
  let depth = depthOf(lines[index]);
  for (const line of lines.slice(0, index).reverse()) {
    if (/^\s*(?:#|\/\/|$)/.test(line) || depthOf(line) >= depth) continue;
    around.unshift(line);
    depth = depthOf(line);
  }
  return around;
}

/** The place and text of the line of a linter's config that switches the rule on. */
export function whereSwitchedOn(root: string, linters: readonly Linter[], rule: string): string | undefined {
  for (const path of new Set(linters.flatMap(({ files }) => files))) {
    const text = textOf(root, path);
    const line = lineSwitchingOn(text, rule);
    if (line) return `${placeOf(oneLine(path), line)}: ${oneLine(splitLines(text)[line - 1] ?? "", 120)}`;
  }
  return undefined;
}
