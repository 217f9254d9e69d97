// Tells each formatter that the project uses to leave aidlc's files alone, because no layout pleases them all and a
// record must stay as it was written. `uninstall` removes those settings again.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../core/errors.ts";
import { peekText } from "../../../core/files/read.ts";
import { groupBy } from "../../../core/groups.ts";
import { CONFIG_FILE, WORKSPACE } from "../../../core/layout.ts";
import { parseJsonc } from "./json.ts";
import { type Entries, type Resource, type Section, valueAt } from "./resources.ts";

interface Formatter {
  /** How a dependency, a script or a commit hook names it. */
  named: RegExp;
  /** The names of its own files, without their endings. */
  configs: string[];
  /** `paths` are from the project's root, and may end in `*`. */
  leaveAlone(paths: string[], root: string): Resource[];
  /** The comments that make the formatter skip a part of a Markdown file. */
  around?: [string, string];
}

const ENDINGS = ["", ".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml", ".js", ".cjs", ".mjs", ".ts", ".mts"];
const PLACES_OF_USE = ["package.json", CONFIG_FILE, ".pre-commit-config.yaml", "lefthook.yml", "Makefile", "justfile"];

const usesIn = (root: string) => PLACES_OF_USE.map((path) => peekText(root, path) ?? "").join("\n");
const firstOf = (root: string, names: string[]) => names.find((name) => existsSync(join(root, name)));

const ignoreFile = (path: string, paths: string[]): Section => ({
  kind: "section",
  path,
  text: paths.map((each) => `/${each}`).join("\n"),
});

const listed = (path: string, at: string[], values: unknown[]): Entries => ({
  kind: "entries",
  path,
  entries: values.map((value) => ({ at, value, inList: true })),
});

/** With `--ignore-path`, Prettier reads no `.prettierignore`, and `.gitignore` is no place for files that are committed. */
function forPrettier(paths: string[], root: string): Resource[] {
  // With `requirePragma`, Prettier leaves files alone. It exempts JSON, so all files are declared Markdown.
  const entries = Object.entries({ requirePragma: true, parser: "markdown" }).map(([key, value]) => ({
    at: [key],
    value,
  }));
  const own: Resource = { kind: "entries", path: `${WORKSPACE}/.prettierrc.json`, entries };
  return [ignoreFile(".prettierignore", paths), ...(/prettier.* --ignore-path/.test(usesIn(root)) ? [own] : [])];
}

function forBiome(paths: string[], root: string): Resource[] {
  const path = firstOf(root, ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"]) ?? "biome.json";
  const text = peekText(root, path) ?? "";
  const isFirstVersion = /\/schemas\/1\.|"@biomejs\/biome":\s*"\D?1\./.test(text + peekText(root, "package.json"));
  const [globs, off] = [paths.map((each) => (each === WORKSPACE ? `${each}/**` : each)), { enabled: false }];
  const override = isFirstVersion
    ? { include: globs.map((glob) => `./${glob}`), formatter: off, linter: off }
    : { includes: globs, formatter: off, linter: off, assist: off };
  // Only this list keeps Biome out of units' worktrees. It is never created, since that would change what is checked.
  const at = ["files", "includes"];
  const hasList = valueAt(attempt(() => parseJsonc(path, text)).value, at) !== undefined;
  return [listed(path, ["overrides"], [override]), listed(path, at, hasList ? [`!${WORKSPACE}`] : [])];
}

function forDprint(paths: string[], root: string): Resource[] {
  const path = firstOf(root, ["dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"]);
  const excludes = paths.map((each) => `./${each}`);
  return path ? [listed(path, ["excludes"], excludes)] : [];
}

/** The project's own options may be a script, so each folder gets options of its own, which add to those. */
function forMarkdownlintCli2(paths: string[]): Resource[] {
  const globs = paths.flatMap((path) =>
    path === WORKSPACE ? `${path}/**` : /\/.*(?:\.md|\*)$/.test(path) ? path : [],
  );
  return [...groupBy(globs, (glob) => glob.replace(/\/.*/, ""))].map(([folder, below]) =>
    listed(
      `${folder}/.markdownlint-cli2.jsonc`,
      ["ignores"],
      below.map((glob) => glob.slice(folder.length + 1)),
    ),
  );
}

const MARKDOWNLINT: Formatter["around"] = ["markdownlint-capture --><!-- markdownlint-disable", "markdownlint-restore"];

const FORMATTERS: Formatter[] = [
  {
    named: /\b(?:prettier|oxfmt)\b/,
    configs: [".prettierrc", "prettier.config", ".prettierignore", ".oxfmtrc", "oxfmt.config"],
    leaveAlone: forPrettier,
    around: ["prettier-ignore-start", "prettier-ignore-end"],
  },
  { named: /@biomejs\/biome|\bbiome (?:check|ci|format)/, configs: ["biome", ".biome"], leaveAlone: forBiome },
  {
    named: /\bdprint\b/,
    configs: ["dprint", ".dprint"],
    leaveAlone: forDprint,
    around: ["dprint-ignore-start", "dprint-ignore-end"],
  },
  {
    named: /\bmarkdownlint(?!-cli2)\b/,
    configs: [".markdownlint", ".markdownlintrc", ".markdownlintignore"],
    leaveAlone: (paths) => [ignoreFile(".markdownlintignore", paths)],
    around: MARKDOWNLINT,
  },
  {
    named: /\bmarkdownlint-cli2\b/,
    configs: [".markdownlint", ".markdownlint-cli2"],
    leaveAlone: forMarkdownlintCli2,
    around: MARKDOWNLINT,
  },
];

function formattersIn(root: string): Formatter[] {
  const uses = usesIn(root);
  const hasFile = (name: string) => ENDINGS.some((ending) => existsSync(join(root, name + ending)));
  return FORMATTERS.filter(({ named, configs }) => named.test(uses) || configs.some(hasFile));
}

/** The files in which the project's formatters are told what to leave alone. */
export const formatterFiles = (root: string): string[] =>
  formattersIn(root).flatMap(({ leaveAlone }) => leaveAlone([WORKSPACE], root).map(({ path }) => path));

/** A Markdown file with a section of aidlc's is the team's, so only that section is kept from their formatter. */
const isInProse = (each: Resource): each is Section => each.kind === "section" && each.path.endsWith(".md");

/** The hosts' resources, plus the settings that keep the project's formatters off them and off the workspace. */
export function withFormatters(root: string, resources: Resource[]): Resource[] {
  const formatters = resources.length > 0 ? formattersIn(root) : [];
  const written = resources.flatMap((each) =>
    isInProse(each) ? [] : each.path.replace(/(?<=\/agents?\/aidlc-).*/, "*"),
  );
  const own = [WORKSPACE, ...new Set(written)];
  // A formatter's own settings are exempted too, since what is added to them is not in the project's layout.
  const settings = formatters
    .flatMap(({ leaveAlone }) => leaveAlone(own, root))
    .flatMap(({ kind, path }) => (kind === "entries" && !path.startsWith(`${WORKSPACE}/`) ? path : []));
  const comments = [...new Set(formatters.flatMap(({ around }) => (around ? [around] : [])))];
  const passedOver = (text: string) =>
    comments.reduce((inner, [start, end]) => `<!-- ${start} -->\n\n${inner.trim()}\n\n<!-- ${end} -->`, text);
  return [
    ...resources.map((each) => (isInProse(each) ? { ...each, text: passedOver(each.text) } : each)),
    ...formatters.flatMap(({ leaveAlone }) => leaveAlone([...own, ...new Set(settings)], root)),
  ];
}
