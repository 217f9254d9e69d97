import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { axesOf } from "../../memory/lessons/axes.ts";
import { CAUSES, SYMPTOMS } from "../../memory/lessons/categories.ts";
import { PassageIndex } from "../../memory/lessons/coverage.ts";
import { assessHealth } from "../../memory/lessons/health.ts";
import { effectOf } from "../../memory/lessons/lesson.ts";
import { describePattern, groupFailures } from "../../memory/lessons/patterns.ts";
import { scrub } from "../../memory/lessons/scrub.ts";
import { patternOf } from "../../memory/lessons/shape.ts";
import { daysAgo, failure, run, times } from "../support/journal.ts";
import { seeded } from "../support/seeded.ts";

describe("grouping", () => {
  const same = (a, b) => patternOf({ category: "env", message: a }) === patternOf({ category: "env", message: b });

  test.each([
    ["src/a.ts(3,7): error TS2322: wrong type", "b.tsx(120,1): error TS2322: wrong type"],
    ["CONFLICT (content): Merge conflict in Makefile", "CONFLICT (content): Merge conflict in my docs/.keep"],
    ["cannot read App.swift", "cannot read pom.xml"],
    ["Cannot find module 'lodash/fp'", "Cannot find module 'lodash/map'"],
    ["sh: 1: python3: not found", "/bin/bash: line 12: python3: command not found"],
    ["jq: command not found", "(eval):1: command not found: jq"],
    ["1 format violation", "12 format violations"],
    ["Cannot find module './a'", "Cannot find module '../my files/b.js'"],
    ["cannot open C:\\work\\a.txt", "cannot open /srv/b"],
    ["job 550e8400-e29b-41d4-a716-446655440000 timed out after 1.5s", "job deadbeef timed out after 30s"],
    ["src/請求.ts が見つかりません", "lib/注文.ts が見つかりません"],
  ])("%s is %s", (a, b) => expect(same(a, b)).toBe(true));

  test.each([
    ["Cannot find package 'left-pad'", "Cannot find package 'express'"],
    ["Cannot find package '@a/pad'", "Cannot find package '@b/trim'"],
    ["a.js:1:1 lint/suspicious/noDebugger", "a.js:1:1 lint/style/useConst"],
    ["No module named 'boto3'", "No module named 'psycopg2'"],
    ["Cannot find module 'lodash/fp'", "Cannot find module 'next/server'"],
    ["bash: python3: command not found", "bash: sqlite3: command not found"],
    ["接続できません", "権限がありません"],
  ])("%s is not %s", (a, b) => expect(same(a, b)).toBe(false));
});

describe("scrubbing", () => {
  const root = "/work/my shop";
  const filler = "a1B2c3D4".repeat(5);

  test.each([
    [`push failed with ${"ghp"}_${filler}`, "push failed with [secret]"],
    [`key ${"AKIA"}${"ABCD".repeat(4)} refused`, "key [secret] refused"],
    ["DB_PASSWORD=hunter2 npm test", "DB_PASSWORD=[secret] npm test"],
    ['{"apiKey": "two words"}', '{"apiKey": [secret]}'],
    ["AWS_SECRET_ACCESS_KEY=ab/cd+ef", "AWS_SECRET_ACCESS_KEY=[secret]"],
    ["postgres://app:p@ss@db/shop", "postgres://[secret]@db/shop"],
    ["postgres://app:p@s/s@db/shop", "postgres://[secret]@db/shop"],
    ["docker login -u dev -p hunter2 host", "docker login -u dev -p [secret] host"],
    ["sshpass -p hunter2 ssh a; redis-cli -a hunter2", "sshpass -p [secret] ssh a; redis-cli -a [secret]"],
    ["GET /a?v=1&sig=abc&key=def", "GET /a?v=1&sig=[secret]&key=[secret]"],
    ["curl hooks.slack.com/services/T0/B0/x", "curl hooks.slack.com/services/[secret]"],
    ["-H 'Cookie: a=1; sid=abc' x", "-H 'Cookie: [secret]' x"],
    ["パスワード：hunter2が違います", "パスワード：[secret]が違います"],
    ["/mnt/c/Users/dev/a /var/home/dev/b c:\\users\\dev\\c", "~/a ~/b ~\\c"],
    ["in /work/my shop, not /work/my shop-2/a", "in ., not /work/my shop-2/a"],
    ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [secret]"],
    ["\u001b[1mTOKEN\u001b[0m=abc", "TOKEN=[secret]"],
    ["deploy --token abc123 --force", "deploy --token [secret] --force"],
    [`-----BEGIN RSA ${"PRIVATE"} KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- is bad`, "[secret] is bad"],
    [`got ${filler}`, "got [secret]"],
    ["/work/my shop/src/a.ts and /home/dev/.npm/log", "src/a.ts and ~/.npm/log"],
    ["at file:///Users/dev/a.js, C:\\Users\\Dev Name\\b.js", "at file://~/a.js, ~\\b.js"],
  ])("%s", (text, clean) => expect(scrub(root, text)).toBe(clean));

  test.each([
    "SyntaxError: Unexpected token: }",
    `commit ${"0a1b".repeat(10)}`,
    "src/home/page.ts",
    "3 tokens left",
    "GET http://localhost:4873/@a/pad",
  ])("leaves %s", (text) => expect(scrub(root, text)).toBe(text));
});

test.each([
  ["- Money is an integer.", 3],
  ["<!-- Cannot find package left-pad -->", 3],
  ["- Install the dependencies first.", 2],
  ["- Prices are cents.\n- If node cannot find the package `left-pad`, run `npm ci`.", 1],
  ["## Cannot find package left-pad\n\nRun `npm ci`.", 1],
  ["- Turn left.\n- Find the cause.\n- Pad each number.", 3],
])("with %j written, preventability is %i", (text, preventability) => {
  const coverage = new PassageIndex([{ file: "project.md", text }]).coverageOf(
    "env",
    "Error: Cannot find package 'left-pad'",
  );
  expect(coverage.preventability).toBe(preventability);
});

test("each of the eight axes finds what it is for, and stops at its threshold", () => {
  const recovery = (turns_spent) => ({ recovery: { successful: true, turns_spent } });
  const entries = [
    failure("env", "no database", { timestamp: daysAgo(30), ...recovery(2) }),
    ...times(3, () => run({ timestamp: daysAgo(10), duration_turns: 10 })),
    ...times(3, () => run({ skill: "review", timestamp: daysAgo(10), duration_turns: 10 })),
    failure("env", "no database", { timestamp: daysAgo(2.5), ...recovery(5) }),
    failure("env", "no compiler", { timestamp: daysAgo(2), ...recovery(6) }),
    failure("lint", "too long", recovery(2)),
    run({ duration_turns: 13 }),
    run({ skill: "review", duration_turns: 12 }),
    run({ skill: "design", duration_turns: 21 }),
    ...times(2, () => run({ kind: "revision", skill: "design", outcome: "partial", note: "Shorter" })),
  ];
  const groups = groupFailures(entries);
  const [database, compiler] = groups.keys();
  const patterns = [...groups].map(([id, group]) =>
    describePattern(id, group, { preventability: id === compiler ? 3 : 2 }),
  );
  const axes = axesOf({ entries, groups, patterns, history: entries, known: ["ship", "triage"], now: Date.now() });

  expect(axes).toMatchObject({
    recurring: [database],
    instruction_gaps: { patterns: [compiler], revised: [{ skill: "design", count: 2 }] },
    missing_guards: [database, compiler],
    slow_recovery: [
      { pattern: compiler, turns: 6, severe: true },
      { pattern: database, count: 1, turns: 5, severe: false },
    ],
    env_clusters: [{ count: 2 }],
    slow_stages: [{ skill: "design", turns: 21, median: 10 }],
    trend: [
      { skill: null, flagged: true },
      { skill: "ship", change: 0.3, flagged: true },
      { skill: "review", change: 0.2, flagged: false },
    ],
    no_records: ["triage"],
  });
});

test("a rule's effect is the share of runs that met its failure, however often each did", () => {
  const [hit, clean] = times(2, () => run({ timestamp: daysAgo(5) }));
  const before = times(3, () => failure("env", "x", { kind: "command", run: hit.id, timestamp: daysAgo(5) }));
  expect(effectOf(daysAgo(3), before, [hit, clean], Date.now()).effect).toBe("too early");
  expect(effectOf(daysAgo(3), before, [hit, clean, run()], Date.now())).toEqual({
    before: { failures: 3, runs: 2, rate: 0.5, days: 2 },
    after: { failures: 0, runs: 1, rate: 0, days: 3 },
    effect: "working",
  });
  const outsideRuns = effectOf(daysAgo(3), before, [clean], Date.now());
  expect(outsideRuns).toMatchObject({ before: { rate: null }, effect: "working" });
  const again = times(2, () => failure("env", "x"));
  expect(effectOf(daysAgo(3), [...before, ...again], [hit, clean, ...again], Date.now()).effect).toBe("keeps failing");
});

describe("health", () => {
  const health = (entries, stale = 0, orphans = 0) =>
    assessHealth(entries, { staleWorktrees: times(stale, String), orphans: times(orphans, String) }, Date.now());
  const flagged = (entries) => health(entries).diagnoses.flatMap(({ name, flagged }) => (flagged ? name : []));

  test("follows the formula, in which partial is no failure and only runs make a rate", () => {
    const entries = [
      ...times(6, () => run({ duration_turns: 2 })),
      run({ outcome: "partial", duration_turns: 2 }),
      run({ duration_turns: 40 }),
      failure("env", "a", { duration_turns: 2, recovery: { successful: true, turns_spent: 1 } }),
      failure("lint", "b", { duration_turns: 2, recovery: { successful: true, turns_spent: 3 } }),
      failure("test", "c", { kind: "command" }),
    ];
    const { score, band, deductions, diagnoses } = health(entries, 1, 2);
    expect(deductions.map(({ points }) => points)).toEqual([6, 10, 2, 6, 1, 5]);
    expect([score, band, diagnoses.length]).toEqual([70, "Fair", 7]);
  });

  test("caps its deductions, and names each band from its lower edge", () => {
    const slow = failure("lint", "a", { recovery: { successful: true, turns_spent: 50 } });
    expect(health([slow], 9, 9)).toMatchObject({ score: 20, band: "Critical" });
    expect(health([slow], 1, 1)).toMatchObject({ score: 40, band: "Needs Attention" });
    expect(health([failure("lint", "a")], 5)).toMatchObject({ score: 60, band: "Fair" });
    expect(health([run()], 4, 4)).toMatchObject({ score: 80, band: "Healthy" });
    expect(health([])).toMatchObject({ score: null, band: null });
  });

  test("flags each diagnosis only past its threshold", () => {
    const errors = (count, error) => [
      ...times(count, () => run({ error: { category: "test", message: "", ...error } })),
      ...times(10 - count, () => failure("build", "")),
    ];
    for (const [name, limit, error] of [
      ["failing phases", 3, { phase: "3_implement" }],
      ["failing phases", 4, { phase: "validate" }],
      ["categories", 4, { category: "lint" }],
      ["categories", 3, { category: "env" }],
    ] as const) {
      expect([flagged(errors(limit, error)), flagged(errors(limit + 1, error))]).toEqual([[], [name]]);
    }
    const recovered = (turns_spent) => [run({ recovery: { successful: true, turns_spent } })];
    expect([flagged(recovered(5)), flagged(recovered(6))]).toEqual([[], ["recovery"]]);
    expect([flagged([run({ duration_turns: 8 })]), flagged([run({ duration_turns: 9 })])]).toEqual([
      [],
      ["run length"],
    ]);
    expect(flagged([run({ timestamp: daysAgo(20) }), failure("test", "")])).toEqual(["last 7 days"]);
    expect(flagged([run({ context: { mode: "complex" } })])).toEqual(["mix of runs"]);
  });
});

test.each([...CAUSES, ...SYMPTOMS])("whatever a pattern of $category matches holds a sign", ({ signs, patterns }) => {
  for (const { source } of patterns) {
    // The generator knows neither flags nor word boundaries. Signs are compared in lower case, so neither matters.
    const matches = fc.stringMatching(new RegExp(source.replaceAll("\\b", "")));
    const holdsSign = (text) => signs.split("|").some((sign) => text.toLowerCase().includes(sign));
    fc.assert(fc.property(matches, holdsSign), seeded(200));
  }
});
