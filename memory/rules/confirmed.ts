// The checks as people last left them in this checkout. One that goes missing while an agent is at work is "held": it
// stays in force until a person confirms the change. hooks/rules/rule-changes.ts keeps this file.
import { realpathSync } from "node:fs";
import { shortNameOf } from "../../core/digest.ts";
import { guard } from "../../core/files/cache.ts";
import { readJson } from "../../core/files/read.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Check } from "../../core/model/checks.ts";
import type { Phase } from "../../core/model/graph.ts";

export interface ConfirmedCheck {
  /** What the check demands, and when. It is the same wherever the check is written, and whatever its rule says. */
  key: string;
  check: Check;
  phase?: Phase;
}

export interface Confirmed {
  checks: ConfirmedCheck[];
  outsideWorkflows: boolean;
  /** The commit that was checked out then. */
  head?: string;
  /** The keys of the checks that are held, and `OUTSIDE_WORKFLOWS` if that setting is. */
  held: string[];
}

export const OUTSIDE_WORKFLOWS = "rules.outside_workflows";

const BySpace = guard<Record<string, Confirmed>>((stored) =>
  Object.values(Object(stored)).every((each) => Array.isArray(Object(each).checks) && Array.isArray(Object(each).held)),
);

/** It lies in git's folder, which `git clean` does not reach. One repository may hold several projects. */
function placeIn(root: string): [home: string, file: string] {
  const gitDir = repositoryOf(root)?.gitDir;
  return [gitDir ? realpathSync.native(gitDir) : root, `${LOCAL}/confirmed-checks/${shortNameOf(root)}.json`];
}

export const readConfirmed = (root: string): Record<string, Confirmed> => readJson(...placeIn(root), BySpace) ?? {};

export const writeConfirmed = (root: string, space: string, confirmed: Confirmed): void =>
  writeIfChanged(...placeIn(root), JSON.stringify({ ...readConfirmed(root), [space]: confirmed }));

/** Its file no longer has it, so its name says why it still applies. */
const asHeld = (check: Check): Check => ({
  ...check,
  rule: `${check.rule} [changed, but in force until a person types /aidlc allow rules]`,
});

/** For `report` and `aidlc check`. */
export const heldChecks = (root: string): Check[] =>
  Object.values(readConfirmed(root)).flatMap(({ checks, held }) =>
    checks.flatMap(({ key, check }) => (held.includes(key) ? asHeld(check) : [])),
  );
