// Tests, by the names and folders that the common frameworks give them. Paths are the project's, with `/`.

const AMONG_TESTS =
  /(?:^|\/)(?:[Tt]ests?|__tests__|specs?|e2e|[\w-]+\.Tests?)\/|(?:^|[/._-])(?:tests?|spec|cy)[._][^/]*$|(?:Tests?|Spec|IT)\.\w+$|\.(?:feature|bats|tftest\.hcl)$/;
/** Maven and Gradle keep the program here, where a name such as `TypeSpec.java` is no test's. */
const PROGRAM = /(?:^|\/)src\/main\/(?:java|kotlin|scala|groovy)\//;
const NOT_CODE = /\.(?:md|txt|json|jsonl|csv|snap|svg|lock)$|(?:^|\/)(?:fixtures?|testdata|node_modules)\//i;

/** A test, or the data that one reads. */
export const isAmongTests = (path: string): boolean => AMONG_TESTS.test(path) && !PROGRAM.test(path);

export const isTestCode = (path: string): boolean => isAmongTests(path) && !NOT_CODE.test(path);

export type SourceLanguage = "javascript" | "python" | "go" | "rust" | "java";

/** Whether a runner with its default settings collects something. `perhaps` depends on the project's settings. */
export const COLLECTED = { no: 0, perhaps: 1, surely: 2 } as const;

const CONVENTIONS: Record<SourceLanguage, { extension: RegExp; collected: RegExp }> = {
  javascript: {
    extension: /\.(?:[cm]?[jt]s|[jt]sx)$/,
    collected: /(?:^|[/._-])(?:test|spec|cy|e2e)\.\w+$|(?:^|\/)(?:__tests__\/|test-[^/]*$)/,
  },
  python: { extension: /\.py$/, collected: /(?:^|\/)(?:test_[^/]*|tests?|[^/]*_test)\.py$/ },
  go: { extension: /\.go$/, collected: /(?:^|\/)[^/_.][^/]*_test\.go$/ },
  rust: { extension: /\.rs$/, collected: /\.rs$/ },
  java: { extension: /\.java$/, collected: /(?:^|\/)(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT))\.java$/ },
};

/** TypeScript and JSX count as JavaScript. */
export const languageOf = (path: string): SourceLanguage | undefined =>
  (Object.keys(CONVENTIONS) as SourceLanguage[]).find((language) => CONVENTIONS[language].extension.test(path));

/** One of `COLLECTED`, for the tests in this file. */
export function collectionOf(path: string): number {
  const language = languageOf(path);
  if (!language || /(?:^|\/)(?:node_modules|testdata|(?:__)?fixtures(?:__)?)\//.test(path)) return COLLECTED.no;
  if (language === "java" && /(?:^|\/)src\/main\//.test(path)) return COLLECTED.no;
  if (CONVENTIONS[language].collected.test(path)) return COLLECTED.surely;
  return language !== "go" && isAmongTests(path) ? COLLECTED.perhaps : COLLECTED.no;
}

/** Whether the file is there for tests or their helpers. A Rust file outside these may still have tests inside it. */
export const servesTests = (path: string): boolean =>
  isTestCode(path) ||
  /(?:^|\/)(?:conftest\.py$|(?:testing|test[-_]?(?:utils?|helpers?|support))[/.])/i.test(path) ||
  (languageOf(path) !== "rust" && collectionOf(path) > COLLECTED.no);
