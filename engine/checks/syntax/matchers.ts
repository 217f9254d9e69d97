// What the assertions of the common test libraries mean, by their names.

import { memoize } from "../../../core/memoize.ts";

/** How much of a value each relation pins down. One that is not ranked here is never called looser or stricter. */
export const STRENGTH = { equal: 5, near: 4, part: 3, bound: 2, type: 2, truthy: 1, called: 1 } as const;

export type Relation = keyof typeof STRENGTH | "throws" | "either" | "fails" | "other";

export interface Matcher {
  relation: Relation;
  negated?: boolean;
  /** The expected value, where the name gives it. */
  implies?: string;
  /** Set if the matcher is about the subject's length. */
  ofLength?: boolean;
  /** For a bound: whether the subject must lie above or below it. */
  side?: "above" | "below";
}

/** Names are in lower case, without underscores and without a leading `assert`, `to`, `be`, `is`, `have` or `has`. */
const MATCHERS: [RegExp, Matcher][] = [
  [
    /^(?:(?:deep|strict|deepstrict|loose)?equals?(?:to|values)?|eql?|same(?:as)?|exactly|identical|)$/,
    { relation: "equal" },
  ],
  [
    /^(?:array|list|dict|tuple|set|sequence|multiline|iterable|json)eq(?:uals?)?$|^containsexactly$/,
    { relation: "equal" },
  ],
  [/snapshot$|^(?:last|nth)?called(?:once)?(?:with|times)|^calledonce$/, { relation: "equal" }],
  [/^ne$/, { relation: "equal", negated: true }],
  [/^(?:null|nil|none|noerror|iferror|nullvalue)$/, { relation: "equal", implies: "null" }],
  [/^undefined$/, { relation: "equal", implies: "undefined" }],
  [/^defined$/, { relation: "equal", implies: "undefined", negated: true }],
  [/^(?:error|exists?)$/, { relation: "equal", implies: "null", negated: true }],
  [/^zero$/, { relation: "equal", implies: "0" }],
  [/^true$/, { relation: "equal", implies: "true" }],
  [/^false$/, { relation: "equal", implies: "false" }],
  [/^empty$/, { relation: "equal", implies: "0", ofLength: true }],
  [/^(?:length(?:of)?|len|size)$/, { relation: "equal", ofLength: true }],
  [/^(?:closeto|almostequals?|approximately|indelta|inepsilon|allclose)$/, { relation: "near" }],
  [/^(?:contain(?:s|equal|sstring)?|includes?|in|match(?:es|object)?|regexp?|subset|like)$/, { relation: "part" }],
  [/^(?:(?:starts|ends)with|(?:pre|suf)fix|property|errorcontains|containskey)$/, { relation: "part" }],
  [/^(?:greater(?:than)?(?:or)?(?:equal)?(?:to)?|above|least|gte?|positive)$/, { relation: "bound", side: "above" }],
  [/^(?:less(?:than)?(?:or)?(?:equal)?(?:to)?|below|most|lte?|negative)$/, { relation: "bound", side: "below" }],
  [/^(?:instance(?:of)?|type(?:of)?|an?)$/, { relation: "type" }],
  [/^(?:ok|truthy)$/, { relation: "truthy" }],
  [/^falsy$/, { relation: "truthy", negated: true }],
  [/^called$/, { relation: "called" }],
  [/^(?:throws?(?:error|exactly|async)?|raises(?:regexp?)?|warns(?:regex)?|rejects)$/, { relation: "throws" }],
  [/^panics(?:with\w+)?$/, { relation: "throws" }],
  [/^(?:equalerror|erroris)$/, { relation: "equal" }],
];

const LEADING_WORDS = /^(?:debug|assert|to|be|is|have|has|been|does|should)$/;

export const matcherNamed = memoize(readName);

function readName(name: string): Matcher {
  const all = name.split(/_|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const words = all.filter((word) => word !== "not");
  while (LEADING_WORDS.test(words[0] ?? "")) words.shift();
  const core = words.join("");
  // testify has a twin of each assertion that ends in `f` and takes a format.
  const [, matcher] = MATCHERS.find(([names]) => names.test(core) || names.test(core.replace(/(?<=.)f$/, ""))) ?? [];
  return { relation: "other", ...matcher, negated: all.includes("not") !== Boolean(matcher?.negated) };
}

/** Matchers of one library that differ only in that the second lets more through. */
export const LOOSER_TWINS: Record<string, string> = {
  toStrictEqual: "toEqual",
  strictEqual: "equal",
  deepStrictEqual: "deepEqual",
  assertSame: "assertEquals",
  isSameAs: "isEqualTo",
  assertThrowsExactly: "assertThrows",
};

/** Methods and functions that test for a part of a value, as in `assert(text.includes("a"))`. */
export const TESTS_FOR_PART = /^(?:includes|contains(?:_?key)?|(?:starts|ends)_?with|has(?:prefix|suffix))$/i;

export const TESTS_FOR_EQUALITY = /^(?:equals?|DeepEqual|Equal|isDeepStrictEqual|Is)$/;

/** An expected value with one of these in it accepts many values. */
export const WILDCARD =
  /\bexpect\.(?:any|anything|\w+Containing|stringMatching)\(|\bANY\b|\bmock\.Anything\b|\bany(?:[A-Z]\w*)?\(|\batLeast\w*\(/g;

/** An error of this type says no more than that something was thrown. */
export const ANY_ERROR = /^(?:class_literal class<)?(?:Error|Exception|BaseException|Throwable)>?$/;
