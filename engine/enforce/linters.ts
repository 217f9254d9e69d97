// The linters that a project has, told by their config files, and where one of their rules is switched on.
import { posix } from "node:path";
import { commandsOf } from "../../core/config.ts";
import { placeOf } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { listedByGit } from "../../core/files/git.ts";
import { peekSource } from "../../core/files/read.ts";
import { filesWithoutGit } from "../../core/files/walk.ts";
import { LIMITS } from "../../core/limits.ts";
import { oneLine, shellWord } from "../../core/text/phrases.ts";
import { NOT_THE_TEAMS } from "../../memory/rules/sources/places.ts";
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
    .filter((path) => !NOT_THE_TEAMS.test(path))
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

const SWITCHED_OFF = /^\s*(?:#|\/\/)|\b(?:off|false|allow|ignore[ds]?|disabled?)\b/i;

/** The first line of a linter's config that names the rule, and does not plainly switch it off. */
export function whereSwitchedOn(root: string, linters: readonly Linter[], rule: string): string | undefined {
  for (const path of new Set(linters.flatMap(({ files }) => files))) {
    const lines = textOf(root, path).split("\n");
    const index = lines.findIndex((line) => line.includes(rule) && !SWITCHED_OFF.test(line.replace(rule, "")));
    if (index >= 0) return `${placeOf(oneLine(path), index + 1)}: ${oneLine(lines[index] ?? "", 120)}`;
  }
  return undefined;
}
