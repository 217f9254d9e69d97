// The table of check kinds. No other code branches on a check's kind.
//
// To add a kind, give it its key and its finding's code in core/model/checks.ts, a row here, and a file with the
// function that judges it. Hooks load this table, so a row imports what judges and lints only when that is needed.

import { readPattern, whyNoLineMatches, whyNoTextMatches } from "../../core/checks/pattern.ts";
import { digestOf } from "../../core/digest.ts";
import type { Finding } from "../../core/findings.ts";
import type { Check, CheckBlock, CheckFinding, CheckKind, Flaw } from "../../core/model/checks.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { FileJudge } from "./judge.ts";

interface KindRow {
  /** What the key means, for editors and docs/config.md. */
  meaning: string;
  /** What the key's value is. That decides which slips in its quoting are forgiven, and what counts as a secret in it. */
  syntax: "pattern" | "command" | "globs" | "other";
  /** Whether only checks use this key, so that a code block that starts with it is a check under the wrong fence. */
  hasDistinctiveKey: boolean;
  /** The check's own fields, from what is written after its key, or the reason to refuse the block. */
  read(written: string, block: CheckBlock): Pick<Check, "value"> | Flaw;
  /** Why a well-formed check can never fire, whatever the code. Such a block is refused too. */
  whyDead(check: Check): Flaw | undefined;
  judge:
    | {
        /** The engine looks at the changed files itself. */
        by: "files";
        /** The code of the finding for a file that breaks the check. */
        code: CheckFinding["code"];
        /** What the judge needs of a file. Where that cannot be read, the check is reported as not run. */
        reads: "added lines" | "whole files";
        /**
         * Whether the hook after a write judges it too. The judge then gets that one file, whole, and findings on the
         * lines just written are told. Say no if unfinished work may rightly break the check.
         */
        inHook: boolean;
        load(): Promise<FileJudge>;
      }
    | {
        /** The engine runs a command once a person has trusted it, if a file that the check covers has changed. */
        by: "command";
        command(check: Check): string;
      };
  /** What `rules lint` finds in a check of this kind. It adds the check's place, and looks at `in` itself. */
  lint(check: Check): Promise<Finding[]>;
  /** The check on one line, for `rules explain`, gates, `verify` and the dashboard. */
  describe(check: Check): string;
}

const patterns = () => import("./patterns.ts");

const asWritten = ({ kind, value, in: globs }: Check) =>
  `${kind} ${value}${globs.length > 0 ? ` in ${globs.join(", ")}` : ""}`;

export const CHECK_KINDS: Record<CheckKind, KindRow> = {
  forbid: {
    meaning: "A JavaScript regular expression that no added line may match",
    syntax: "pattern",
    hasDistinctiveKey: true,
    read: readPattern,
    whyDead: ({ value }) => whyNoLineMatches(value),
    judge: {
      by: "files",
      code: "FORBIDDEN",
      reads: "added lines",
      inHook: true,
      load: async () => (await patterns()).judgeForbid,
    },
    lint: async ({ value }) => (await patterns()).lintPattern(value, "forbids every line"),
    describe: asWritten,
  },
  require: {
    meaning: "One that every changed text file must match somewhere. `^` and `$` mean line ends",
    syntax: "pattern",
    hasDistinctiveKey: false,
    read: readPattern,
    whyDead: ({ value }) => whyNoTextMatches(value),
    judge: {
      by: "files",
      code: "REQUIRED",
      reads: "whole files",
      inHook: false,
      load: async () => (await patterns()).judgeRequire,
    },
    lint: async ({ value }) => (await patterns()).lintPattern(value, "can never fail"),
    describe: asWritten,
  },
  run: {
    meaning: "A shell command that must exit with 0, run in the project's root",
    syntax: "command",
    hasDistinctiveKey: false,
    read: (value) => ({ value }),
    whyDead: () => undefined,
    judge: { by: "command", command: ({ value }) => value },
    lint: async () => [],
    describe: asWritten,
  },
};

/** The keys of the kinds whose row passes `test`, in the table's order. */
export const kindsWhere = (test: (row: KindRow) => boolean = () => true): CheckKind[] =>
  (Object.keys(CHECK_KINDS) as CheckKind[]).filter((kind) => test(CHECK_KINDS[kind]));

export const DISTINCTIVE_KEYS = kindsWhere((row) => row.hasDistinctiveKey).join("|");
const SIGN_OF_CHECK = new RegExp(
  `(?:\`{3}|~~~)(?:[^\\n]{0,20}ch[ec]{1,2}k|\\w{0,20}\\s{1,20}(?:${DISTINCTIVE_KEYS}):)`,
  "i",
);

/** Cheap enough to ask of every rule file and decision record on every step. */
export const mayHoldChecks = (text: string): boolean => SIGN_OF_CHECK.test(text);

/** Identifies what a check demands, whatever it is called and wherever it is written. Results and waivers store it. */
export const digestOfCheck = (check: Check): string => digestOf([check.kind, check.value, check.in], 12);

export const describeCheck = (check: Check): string => CHECK_KINDS[check.kind].describe(check);

export function isJudgedInHook({ kind }: Check): boolean {
  const { judge } = CHECK_KINDS[kind];
  return judge.by === "files" && judge.inHook;
}

/** Whether a finding with this code says that a file breaks a check, and not that the check could not be judged. */
export const isBreach = (code: CheckFinding["code"]): boolean =>
  kindsWhere(({ judge }) => judge.by === "files" && judge.code === code).length > 0;

const OUTSIDE_THE_CODE = /^(?:\.\.|~|[a-z]:)[\\/]|^aidlc\//i;

export function whyDead(check: Check): Flaw | undefined {
  const outside = check.in.find((glob) => OUTSIDE_THE_CODE.test(glob));
  if (!outside) return CHECK_KINDS[check.kind].whyDead(check);
  return {
    cause: `checks see only the project's code, and ${oneLine(outside)} is outside it`,
    fix: "Name files from the project's root, outside aidlc/.",
  };
}
