// Classifies files by role and language, and programs by the language that they test.
import { posix } from "node:path";

/** Languages that share their tools are one family. */
const FAMILIES = {
  node: {
    languages: { TypeScript: "ts tsx mts cts", JavaScript: "js jsx mjs cjs", Vue: "vue", Svelte: "svelte" },
    programs:
      "node npm npx pnpm yarn bun bunx deno tsx tsc vitest jest mocha ava playwright eslint biome turbo nx lerna",
    settings:
      /^(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-.*\.yaml|yarn\.lock|bun\.lockb?|[jt]sconfig.*\.json|\.npmrc|\.(?:eslint|prettier|babel|mocha)rc.*|.*\.(?:config|workspace)\.[cm]?[jt]s)$/,
  },
  python: {
    languages: { Python: "py" },
    programs: "python pytest py.test uv uvx poetry pdm pipenv hatch tox nox coverage ruff flake8 mypy pyright",
    settings: /^(?:pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry|pdm)\.lock|(?:tox|pytest)\.ini|requirements.*\.txt)$/,
  },
  go: { languages: { Go: "go" }, programs: "go gotestsum ginkgo golangci-lint", settings: /^go\.(?:mod|sum|work.*)$/ },
  rust: { languages: { Rust: "rs" }, programs: "cargo", settings: /^Cargo\.(?:toml|lock)$/ },
  jvm: {
    languages: { Java: "java", Kotlin: "kt", Scala: "scala" },
    programs: "mvn mvnw gradle gradlew sbt",
    settings: /^(?:pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties)$/,
  },
  dotnet: { languages: { "C#": "cs" }, programs: "dotnet" },
  c: { languages: { C: "c h", "C++": "cc cpp cxx hpp" }, programs: "ctest" },
  ruby: { languages: { Ruby: "rb" }, programs: "ruby bundle rake rails rspec" },
  php: { languages: { PHP: "php" }, programs: "php composer phpunit pest" },
  swift: { languages: { Swift: "swift" }, programs: "swift xcodebuild" },
  dart: { languages: { Dart: "dart" }, programs: "dart flutter" },
  elixir: { languages: { Elixir: "ex exs" }, programs: "mix" },
  shell: { languages: { Shell: "sh" }, programs: "bats shellspec" },
  infrastructure: { languages: { Terraform: "tf", Bicep: "bicep" }, programs: "terraform tofu" },
} satisfies Record<string, { languages: Record<string, string>; programs: string; settings?: RegExp }>;

export type Family = keyof typeof FAMILIES;

const ROWS = Object.entries(FAMILIES).map(([family, row]) => ({ family: family as Family, ...row }));

const SOURCES = new Map<string, { language: string; family: Family }>(
  ROWS.flatMap(({ family, languages }) =>
    Object.entries(languages).flatMap(([language, endings]) =>
      endings.split(" ").map((ending) => [`.${ending}`, { language, family }] as const),
    ),
  ),
);

const PROGRAMS = new Map(ROWS.flatMap(({ family, programs }) => programs.split(" ").map((name) => [name, family])));

/** People count these among a project's languages, but they are tested through the code that loads them. */
const MARKUP: Record<string, string> = { ".html": "HTML", ".sql": "SQL" };

const endingOf = (path: string) => posix.extname(path).toLowerCase();

export const languageOf = (path: string): string | undefined =>
  SOURCES.get(endingOf(path))?.language ?? MARKUP[endingOf(path)];

/** `.venv/bin/python3.12` is `python`, and `gradlew.bat` is `gradlew`. */
export const programIn = (word: string): string =>
  posix.basename(word.replaceAll("\\", "/")).replace(/\.(?:exe|cmd|bat)$|(?<=^python)[\d.]+$/, "");

export const familyOfProgram = (word: string): Family | undefined => PROGRAMS.get(programIn(word));

export interface FileKind {
  /** `other` is data, or the settings of a tool that is not known, so any code may read it. */
  role: "source" | "test" | "settings" | "document" | "other";
  family?: Family;
}

const DOCUMENT =
  /\.(?:md|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|CODEOWNERS|CHANGE(?:S|LOG))(?:\.txt)?$|^(?:\.github|\.changeset|\.vscode|\.idea)\//;
const TEST = /\.(?:test|spec)\.[cm]?[jt]sx?$|^test_.*\.py$|_test\.(?:py|go)$/;

export function kindOf(path: string): FileKind {
  const name = posix.basename(path);
  const settings = ROWS.find((row) => "settings" in row && row.settings.test(name));
  if (settings) return { role: "settings", family: settings.family };
  const family = SOURCES.get(endingOf(path))?.family;
  if (family) return { role: TEST.test(name) ? "test" : "source", family };
  return {
    role: DOCUMENT.test(path) || /^docs?\/.*\.(?:mdx|txt|png|jpe?g|gif|svg)$/.test(path) ? "document" : "other",
  };
}
