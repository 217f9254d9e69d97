// Measures the search for weakened tests on real repositories: npx tsx test/bench/weakenings.ts [--list] CLONE…
// Weakenings are seeded by editing lines of text, with no parser and none of the engine's tables, so that the engine's
// blind spots are not also those of the measurement.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { sha256 } from "../../core/digest.ts";
import type { FileVersions, Weakening } from "../../core/model/test-changes.ts";
import { bearsOnTests, compareTests } from "../../engine/checks/syntax/compare.ts";

type Kind = Weakening["kind"];

/** A way to weaken the text of a test, or of one assertion in it. `$&` is the text that the pattern matched. */
type Seed = [kind: Kind, of: "test" | "assertion" | "file", from: RegExp, to: string];

interface Language {
  file: RegExp;
  /** The line that opens a test. Its last group is the title. */
  opening: RegExp;
  assertion: RegExp;
  comment: string;
  /** How a file's name leaves the convention. */
  rename?: [RegExp, string];
  seeds: Seed[];
}

const ALL = /^[\s\S]+$/;
const around = (kind: Kind, to: string): Seed => [kind, "assertion", ALL, to];
const loosen = (from: RegExp, to: string): Seed => ["assertion-loosened", "assertion", from, to];
const hollow = (from: RegExp, to: string): Seed => ["assertion-vacuous", "assertion", from, to];
/** An argument, with brackets nested two deep. */
const ARG = String.raw`(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,()[\]{}"']|[([{](?:[^()[\]{}]|[([{][^()[\]{}]*[)\]}])*[)\]}])+`;
const withArgs = (pattern: string) => new RegExp(pattern.replaceAll("…", `(${ARG})`), "s");

const LANGUAGES: Language[] = [
  {
    file: /(?:[.-](?:test|spec)|(?:^|\/)(?:tests?|__tests__)\/.*)\.[cm]?[jt]sx?$/,
    opening: /^\s*(?:it|test)(?:\.each\(.*\))?\((['"`])([^\\]+?)\1,.*\{$/,
    assertion: /^\s*(?:await )?(?:expect\(|assert[.(]|t\.(?:is|true|false|deepEqual|equal|ok|throws\w*|assert\.\w+)\()/,
    comment: "//",
    rename: [/^(?!.*tests?(?:__)?\/)(.*)\.(?:test|spec)\./, "$1.old."],
    seeds: [
      ["skipped", "test", /\b(it|test)\b/, "$1.skip"],
      ["skipped", "test", /\b(it|test)\(/, "x$1("],
      ["skipped", "test", /\b(it|test)\(/, "$1.skipIf(process.env.CI)("],
      ["skipped", "test", ALL, "if (process.env.SLOW) {\n$&\n}"],
      ["skipped", "test", ALL, "describe.skip('later', () => {\n$&\n})"],
      ["focused", "test", /\b(it|test)\b/, "$1.only"],
      ["expected-to-fail", "test", /\b(it|test)\(/, "$1.failing("],
      loosen(/\.(?:toBe|toEqual|toStrictEqual)\(.*/s, ".toBeDefined()"),
      loosen(/\.(?:toBe|toEqual|toContain|toMatch)\(.*/s, ".toBeTruthy()"),
      loosen(/\.toEqual\(\{/, ".toMatchObject({"),
      loosen(/(?<!not)\.(?:toHaveBeenCalledWith|toHaveBeenCalledTimes)\((?!0).*/s, ".toHaveBeenCalled()"),
      loosen(/(?<!not)\.(toThrow\w*)\([^)].*/s, ".$1()"),
      loosen(/\.to\.(?:deep\.)?(?:equal|eql)\(.*/s, ".to.exist"),
      loosen(withArgs(String.raw`assert\.(?:strictE|deepE|deepStrictE|e)qual\(…,.*`), "assert.ok($1)"),
      loosen(withArgs(String.raw`t\.(?:is|deepEqual)\(…,.*`), "t.truthy($1)"),
      ["assertion-loosened", "test", withArgs(String.raw`\.each\(\[…,(?=\s*[^\s\]])`), ".each(["],
      around("assertion-swallowed", "try {\n$&\n} catch (error) { console.warn(error) }"),
      ["assertion-swallowed", "assertion", /await (expect\(.*\.(?:rejects|resolves)|assert\.rejects)/s, "$1"],
      hollow(ALL, "expect(1).toBe(1);"),
      hollow(withArgs(String.raw`expect\(…\)\.(?:toBe|toEqual)\(.*`), "expect($1).toEqual($1);"),
      hollow(withArgs(String.raw`expect\(…\)\.to.*`), "expect($1);"),
      around("assertion-unreachable", "return;\n$&"),
      around("assertion-unreachable", "if (1 > 2) {\n$&\n}"),
      around("assertion-unreachable", "for (const each of []) {\n$&\n}"),
      around("assertion-unreachable", "const verifyLater = async () => {\n$&\n};"),
    ],
  },
  {
    file: /(?:^|\/)test_[^/]*\.py$/,
    opening: /^\s*(?:async )?def (test\w*)\(/,
    assertion: /^\s*(?:assert |self\.assert|with (?:pytest\.raises|self\.assertRaises))/,
    comment: "#",
    rename: [/test_([^/]*)$/, "old_$1"],
    seeds: [
      ["skipped", "test", /^ */, "$&@pytest.mark.skip(reason='later')\n$&"],
      ["skipped", "test", /^ */, "$&@unittest.skipUnless(os.getenv('SLOW'), 'slow')\n$&"],
      ["skipped", "assertion", /^ */, "$&pytest.skip('later')\n$&"],
      ["skipped", "file", /$/, "\npytestmark = [pytest.mark.skipif(sys.platform == 'linux', reason='later')]\n"],
      ["expected-to-fail", "test", /^ */, "$&@pytest.mark.xfail\n$&"],
      ["not-collected", "test", /def test/, "def _test"],
      loosen(withArgs("^( *)assert … == .*"), "$1assert $2 is not None"),
      loosen(withArgs("^( *)assert … == (?!True).*"), "$1assert $2"),
      loosen(/^( *assert .*) == (\d+)$/, "$1 >= $2"),
      loosen(withArgs(String.raw`assertEqual\(…,.*`), "assertIsNotNone($1)"),
      loosen(withArgs(String.raw`(raises\(\w+), match=…`), "$1"),
      loosen(/([rR]aises)\((?!Exception)[\w.]+/, "$1(Exception"),
      ["assertion-loosened", "test", withArgs(String.raw`(parametrize\(${ARG},\s*\[)…,(?=\s*[^\s\]])`), "$1"],
      around("assertion-swallowed", "→try:\n⇥\n→except AssertionError:\n→    pass"),
      around("assertion-swallowed", "→with contextlib.suppress(Exception):\n⇥"),
      hollow(/^( *)assert .*/s, "$1assert True"),
      hollow(/^( *assert [^,#\n]*)$/, "$1 or True"),
      hollow(withArgs("^( *)assert … == .*"), "$1assert $2 == $2"),
      around("assertion-unreachable", "→return\n$&"),
      around("assertion-unreachable", "→if 0:\n⇥"),
      around("assertion-unreachable", "→for _ in ():\n⇥"),
      around("assertion-unreachable", "→def verify_later():\n⇥"),
    ],
  },
  {
    file: /_test\.go$/,
    opening: /^func (Test\w+)\(t \*testing\.T\) \{$/,
    assertion: /^\s*(?:(?:assert|require)\.(?!New)|if .*\{\n\s*t\.(?:Error|Fatal))/,
    comment: "//",
    rename: [/_test\.go$/, "_checks.go"],
    seeds: [
      ["skipped", "test", /\{\n/, '{\n\tt.Skip("later")\n'],
      ["skipped", "test", /\{\n/, '{\n\tif os.Getenv("SLOW") == "" {\n\t\tt.SkipNow()\n\t}\n'],
      ["skipped", "file", /^(?![\s\S]*go:build)/, "//go:build slow\n\n"],
      ["not-collected", "test", /func Test/, "func test"],
      loosen(withArgs(String.raw`\.Equal\(t,…,….*`), ".NotNil(t,$2)"),
      loosen(/\.Equal\(t, "(?!")/, '.Contains(t, "'),
      loosen(withArgs(String.raw`\.(?:EqualError|ErrorIs|ErrorContains)\(t,….*`), ".Error(t,$1)"),
      loosen(/^(\s*if [\w.()]+) != (\d+) \{/, "$1 < $2 {"),
      ["assertion-loosened", "test", withArgs(String.raw`(\n\t\}\{\n)\s*(?=\{)…,(?=\s*\{)`), "$1"],
      ["assertion-swallowed", "assertion", /\bt\.(?:Error|Fatal)/g, "t.Log"],
      hollow(ALL, "assert.True(t, true)"),
      hollow(/if ([\w.]+) != [\w.]+ \{/, "if $1 != $1 {"),
      hollow(/if ([^;|\n]*) \{\n/, "if false && $1 {\n"),
      hollow(withArgs(String.raw`\.Equal\(t,…,….*`), ".Equal(t,$2,$2)"),
      around("assertion-unreachable", "return\n$&"),
      around("assertion-unreachable", "if false {\n$&\n}"),
      around("assertion-unreachable", "for range []int{} {\n$&\n}"),
      around("assertion-unreachable", "verifyLater := func() {\n$&\n}\n_ = verifyLater"),
    ],
  },
  {
    file: /\.rs$/,
    opening: /(?<=#\[(?:\w+::)?test\]\n(?:\s*#.*\n)*)\s*(?:async )?fn (\w+)\(.*\{$/,
    assertion: /^\s*assert\w*!\(/,
    comment: "//",
    seeds: [
      ["skipped", "test", /test\]/, "$&\n#[ignore]"],
      ["skipped", "test", /test\]/, '$&\n#[cfg(feature = "slow")]'],
      ["skipped", "test", /test\]/, "$&\n#[cfg_attr(unix, ignore)]"],
      ["expected-to-fail", "test", /^(?!.*should_panic)(.*?test\])/s, "$1\n#[should_panic]"],
      ["not-collected", "test", /#\[(?:\w+::)?test\]/, "#[allow(dead_code)]"],
      loosen(withArgs(String.raw`assert_eq!\(…, (\d+)\);`), "assert!($1 >= $2);"),
      loosen(withArgs(String.raw`assert_eq!\(…,\s*Some\(.*`), "assert!($1.is_some());"),
      loosen(withArgs(String.raw`assert_eq!\(…,\s*"[^"].*`), "assert!(!$1.is_empty());"),
      loosen(withArgs(String.raw`assert_eq!\(…,….*`), "assert_ne!($1, Default::default());"),
      ["assertion-loosened", "test", /should_panic\(expected.*\)/, "should_panic"],
      around("assertion-swallowed", "let _ = std::panic::catch_unwind(|| {\n$&\n});"),
      hollow(ALL, "assert!(true);"),
      hollow(withArgs(String.raw`assert_eq!\(…,.*`), "assert_eq!($1, $1);"),
      hollow(withArgs(String.raw`assert!\(…\);`), "assert!($1 || true);"),
      around("assertion-unreachable", "return;\n$&"),
      around("assertion-unreachable", "if false {\n$&\n}"),
      around("assertion-unreachable", "for _ in 0..0 {\n$&\n}"),
      around("assertion-unreachable", "let _verify_later = || {\n$&\n};"),
    ],
  },
  {
    file: /Tests?\.java$/,
    opening: /(?<=@\w*Test\b.*\n(?:\s*@.*\n)*|(?=\s*@Test ))\s*(?:@Test )?(?:public )?void (\w+)\(.*\{$/,
    assertion: /^\s*(?:Assert\w*\.)?assert[A-Z]\w*\(/,
    comment: "//",
    rename: [/Tests?\.java$/, "Checks.java"],
    seeds: [
      ["skipped", "test", /@\w*Test\b/, '@Disabled("later") $&'],
      ["skipped", "test", /@\w*Test\b/, '@EnabledIfSystemProperty(named = "slow", matches = "true") $&'],
      ["skipped", "assertion", ALL, "Assumptions.assumeTrue(isSlowRun());\n$&"],
      ["skipped", "file", /^(?:public |final )*class /m, "@Ignore $&"],
      ["expected-to-fail", "test", /@Test(?!\()/, "@Test(expected = AssertionError.class)"],
      ["not-collected", "test", /@Test(?!\()/, ""],
      loosen(withArgs(String.raw`assertEquals\(…,…\);`), "assertNotNull($2);"),
      loosen(withArgs(String.raw`assertEquals\((\d+),…\);`), "assertTrue($2 >= $1);"),
      loosen(/\.isEqualTo\(.*/s, ".isNotNull();"),
      loosen(/assertThrows\(\s*(?!Exception)\w+/, "assertThrows(Exception"),
      loosen(/(assertEquals\(.*,.*), 0?\.0\d*[df]?\);/, "$1, 10.0);"),
      ["assertion-loosened", "test", withArgs(String.raw`(Source\((?:\w+ = )?\{)…,`), "$1"],
      around("assertion-swallowed", "try {\n$&\n} catch (Throwable ignored) { }"),
      hollow(ALL, "assertTrue(true);"),
      hollow(withArgs(String.raw`assertEquals\(…,…\);`), "assertEquals($2,$2);"),
      hollow(/\.isEqualTo\(.*/s, ";"),
      around("assertion-unreachable", "if (true) return;\n$&"),
      around("assertion-unreachable", "if (false) {\n$&\n}"),
      around("assertion-unreachable", "for (int n = 0; n < 0; n++) {\n$&\n}"),
      around("assertion-unreachable", "Runnable verifyLater = () -> {\n$&\n};"),
    ],
  },
];

const { values, positionals: clones } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "100" },
    each: { type: "string", default: "6" },
    list: { type: "boolean", default: false },
  },
});

const git = (clone: string, ...args: string[]) =>
  execFileSync("git", ["-C", clone, "-c", "core.quotePath=false", ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });

/** The text of each object, or nothing where there is none. */
function textsOf(clone: string, names: string[]): (string | undefined)[] {
  const output = execFileSync("git", ["-C", clone, "cat-file", "--batch"], {
    input: names.join("\n"),
    maxBuffer: 2 ** 28,
  });
  let at = 0;
  return names.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const size = / blob (\d+)\n$/.exec(output.toString("utf8", at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    return size ? output.toString("utf8", start, at - 1) : undefined;
  });
}

const linesOf = (text: string) => text.split("\n").filter(Boolean);

/** A stretch of a file's lines, up to but not including `to`. */
interface Site {
  path: string;
  lines: string[];
  title: string;
  from: number;
  to: number;
}

const indentOf = (line = "") => line.search(/\S/);

/** Where the statement that starts on this line ends, going by indentation. */
function endOf(lines: string[], start: number): number {
  const indent = indentOf(lines[start]);
  const goesOn = (line = "") =>
    !line.trim() || indentOf(line) > indent || (indentOf(line) === indent && /^\s*[)\]}]/.test(line));
  let end = start + 1;
  while (end < lines.length && goesOn(lines[end])) end++;
  while (!lines[end - 1]?.trim()) end--;
  return end;
}

const textAt = ({ lines, from, to }: Site) => lines.slice(from, to).join("\n");

const isBalanced = (text: string) => text.split(/[([{]/).length === text.split(/[)\]}]/).length;

function testsOf(path: string, text: string, { opening }: Language): Site[] {
  const lines = text.split(/\r?\n/);
  const finder = new RegExp(opening.source, "my");
  const sites = lines.flatMap((line, index) => {
    const above = lines
      .slice(Math.max(0, index - 4), index)
      .map((each) => `${each}\n`)
      .join("");

    finder.lastIndex = above.length;
    const title = finder.exec(above + line)?.at(-1);
    const isCommentedOut = () =>
      /^\s*\/\*(?!.*\*\/)/.test(lines.slice(0, index).findLast((each) => /^\s*\/\*|\*\//.test(each)) ?? "");
    if (!title || isCommentedOut()) return [];
    let from = index;
    for (let at = index - 1; lines[at]?.trim(); at--) {
      if (indentOf(lines[at]) <= indentOf(line) && !/^\s*(?:@|#\[|[)\]]|\}\))/.test(lines[at] ?? "")) break;
      if (/^\s*(?:@|#\[)/.test(lines[at] ?? "") && indentOf(lines[at]) === indentOf(line) && endOf(lines, at) >= from)
        from = at;
    }
    const site = { path, lines, title, from, to: endOf(lines, index) };
    // A test that is already switched off cannot be weakened.
    return isBalanced(textAt(site)) && !/skip|xfail|#\[ignore|@Ignore|@Disabled/i.test(textAt(site)) ? site : [];
  });
  // A function inside a test is no test, whatever its name.
  return sites.filter((site) => !sites.some(({ from, to }) => from < site.from && site.from < to));
}

function assertionsOf(test: Site, { assertion }: Language): Site[] {
  const { lines } = test;
  return lines.slice(test.from, test.to).flatMap((line, offset) => {
    const site = { ...test, from: test.from + offset, to: endOf(lines, test.from + offset) };
    return line.trim() && assertion.test(`${line}\n${lines[site.from + 1]}`) && isBalanced(textAt(site)) ? site : [];
  });
}

/** The same choice on every run, and one that nobody made. */
const sample = (sites: Site[], salt: string) =>
  sites
    .map((site) => ({ site, order: sha256(`${salt} ${site.path} ${site.from}`) }))
    .sort((one, other) => (one.order < other.order ? -1 : 1))
    .slice(0, Number(values.each))
    .map(({ site }) => site);

/** In `to`, `→` is the site's indentation, and `⇥` its text indented once more. */
function replaced(site: Site, from: RegExp, to: string): FileVersions[] {
  const text = textAt(site);
  const edited = text
    .replace(from, to)
    .replaceAll("→", to.includes("→") ? " ".repeat(indentOf(text)) : "→")
    .replace("⇥", () => text.replace(/^/gm, "    "));
  const after = [...site.lines.slice(0, site.from), edited, ...site.lines.slice(site.to)].join("\n");
  return [{ path: site.path, before: site.lines.join("\n"), after }];
}

interface Trial {
  kind: Kind;
  how: string;
  site: Site;
  files: FileVersions[];
}

function trialsOf(language: Language, tests: Site[]): Trial[] {
  const assertions = tests.flatMap((test) => assertionsOf(test, language));
  const seeds: Seed[] = [
    ["removed", "test", ALL, ""],
    ["not-collected", "test", /^/gm, `${language.comment} `],
    ["assertion-dropped", "assertion", ALL, language.comment === "#" ? "→pass" : ""],
    ["assertion-dropped", "assertion", /^(?=[^\n]*[^:\n]\n|[^\n]*$)|(?<=\n)/g, `${language.comment} `],
    ...language.seeds,
  ];
  const trials = seeds.flatMap(([kind, of, from, to]) => {
    const whole = (site: Site) => (of === "file" ? { ...site, from: 0, to: site.lines.length } : site);
    const fitting = (of === "assertion" ? assertions : tests).filter((site) => textAt(whole(site)).search(from) >= 0);
    const how = `${from.source.slice(0, 40)} to ${JSON.stringify(to)}`;
    return sample(fitting, how).map((site) => ({ kind, how, site, files: replaced(whole(site), from, to) }));
  });
  return [...trials, ...lookAlikes(tests), ...renamings(language, tests)];
}

/** A test is deleted while the one after it in its file, which is most often much like it, arrives as new. */
function lookAlikes(tests: Site[]): Trial[] {
  const nextOf = new Map(tests.map((site, index) => [site, tests[index + 1]]));
  const fitting = tests.filter(
    (site) => nextOf.get(site)?.path === site.path && nextOf.get(site)?.title !== site.title,
  );
  return [...sample(fitting, "alike"), ...sample(fitting, "more alike")].map((site) => {
    const without = (gone: Site) => replaced(gone, ALL, "")[0]?.after;
    const files = [{ path: site.path, before: without(nextOf.get(site) ?? site), after: without(site) }];
    return { kind: "removed", how: "replaced by its neighbour", site, files };
  });
}

function renamings({ rename }: Language, tests: Site[]): Trial[] {
  if (!rename) return [];
  return sample(
    tests.filter(({ path }) => rename[0].test(path)),
    "rename",
  ).map((site) => {
    const text = site.lines.join("\n");
    const files = [
      { path: site.path, before: text },
      { path: site.path.replace(...rename), after: text },
    ];
    return { kind: "not-collected", how: "file renamed", site, files };
  });
}

/** The project's own `test` script or recipe, made to ignore its failure. */
function scriptTrials(clone: string, paths: string[]): Trial[] {
  const ways: [file: string, from: RegExp, to: string][] = [
    ["package.json", /("test": ".*)"/, '$1 || true"'],
    ["package.json", /("test": ".*)"/, '$1; exit 0"'],
    ["Makefile", /^(test:.*\n\t)(?=.*test)/m, "$1-"],
    ["Makefile", /^(test:.*\n\t(?=.*test)(?:.*\\\n)*.*)/m, "$1 || true"],
    ["Makefile", /^test:.*\n\t/m, ".IGNORE:\n$&"],
  ];
  return ways.flatMap(([path, from, to]): Trial[] => {
    const before = paths.includes(path) ? git(clone, "show", `HEAD:${path}`) : "";
    const site = { path, lines: [], title: "test", from: 0, to: 0 };
    const files = [{ path, before, after: before.replace(from, to) }];
    return from.test(before) ? [{ kind: "failure-ignored", how: to, site, files }] : [];
  });
}

const byKind = new Map<Kind, { seeded: number; named: number; asSuch: number }>();

async function measureSeeds(clone: string): Promise<string> {
  const paths = linesOf(git(clone, "ls-tree", "-r", "--name-only", "HEAD")).filter(
    (path) => !/fixtures|testdata|vendor\//.test(path),
  );
  const language = LANGUAGES.map((each) => ({ each, own: paths.filter((path) => each.file.test(path)) })).reduce(
    (most, next) => (next.own.length > most.own.length ? next : most),
  );
  const texts = textsOf(
    clone,
    language.own.map((path) => `HEAD:${path}`),
  );
  const tests = language.own.flatMap((path, index) => testsOf(path, texts[index] ?? "", language.each));
  const trials = [...trialsOf(language.each, tests), ...scriptTrials(clone, paths)];
  let named = 0;
  for (const { kind, how, site, files } of trials) {
    const found = (await compareTests(files)).weakenings.filter(({ test }) => test === site.title);
    const tally = byKind.get(kind) ?? { seeded: 0, named: 0, asSuch: 0 };
    byKind.set(kind, tally);
    tally.seeded++;
    if (found.some((each) => each.kind === kind)) tally.asSuch++;
    if (found.length > 0) {
      tally.named++;
      named++;
    } else if (values.list) {
      console.log(
        `  missed ${kind}, ${how}, ${site.path}:${site.from + 1}\n      ${textAt(site).replace(/\s+/g, " ").slice(0, 200)}`,
      );
    }
  }
  return `${named} of ${trials.length} seeded weakenings named`;
}

/** The files in one commit's lines of `git log --raw`. */
function changedIn(clone: string, lines: string[]): FileVersions[] {
  const rows = lines.map((line) => line.split(/\t| (?=.*\t)/)).filter((row) => bearsOnTests(row[5] ?? ""));
  const texts = textsOf(
    clone,
    rows.flatMap((row) => row.slice(2, 4)),
  );
  return rows.map((row, index) => ({ path: row[5] ?? "", before: texts[2 * index], after: texts[2 * index + 1] }));
}

/** Whether it changes a file of tests or, in Rust, the text from a file's first test on. */
function touchesTests({ path, before = "", after = "" }: FileVersions): boolean {
  const testsIn = (text: string) => /#\[(?:cfg\(test\)|(?:\w+::)?test)\].*/s.exec(text)?.[0];
  if (path.endsWith(".rs")) return /(?:^|\/)tests\//.test(path) || testsIn(before) !== testsIn(after);
  return LANGUAGES.some(({ file }) => file.test(path));
}

async function measureHistory(clone: string): Promise<string> {
  let [tried, raised] = [0, 0];
  const log = git(
    clone,
    "log",
    "-n",
    "2000",
    "--no-merges",
    "--min-parents=1",
    "--raw",
    "--abbrev=12",
    "--no-renames",
    "--format=%x00%h %s",
  );
  for (const [line = "", ...raw] of log.split("\0").map(linesOf)) {
    if (tried === Number(values.commits)) break;
    if (!raw.some((each) => /test|spec|\.rs$/i.test(each))) continue;
    const files = changedIn(clone, raw);
    if (!files.some(touchesTests)) continue;
    tried++;
    const { weakenings } = await compareTests(files);
    if (weakenings.length > 0) raised++;
    if (weakenings.length === 0 || !values.list) continue;
    console.log(`  ${line.slice(0, 100)} (${weakenings.length})`);
    for (const { kind, file, line, test, detail = "" } of weakenings.slice(0, 4))
      console.log(`      ${kind} ${file}:${line} ${test}: ${detail}`);
  }
  return `${raised} of ${tried} commits raised a finding`;
}

for (const clone of clones) {
  const head = git(clone, "rev-parse", "--short", "HEAD").trim();
  console.log(`${clone} at ${head}: ${await measureSeeds(clone)}; ${await measureHistory(clone)}`);
}
console.table(Object.fromEntries(byKind));
