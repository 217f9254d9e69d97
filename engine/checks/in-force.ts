import { readText } from "../../core/files/read.ts";
import type { Check } from "../../core/model/checks.ts";
import { recordsWithChecks } from "../../memory/decisions/catalogue.ts";
import { recordsNotCheckedOut } from "../../memory/decisions/sparse.ts";
import { checksIn } from "../../memory/rules/checks.ts";
import { heldChecks } from "../../memory/rules/confirmed.ts";
import { digestOfCheck } from "../../memory/rules/kinds.ts";

/** The checks in some rule files, and in every live decision record. */
export async function checksInForce(
  root: string,
  rules: readonly { path: string; text: string }[],
  search: { thorough: boolean },
): Promise<Check[]> {
  const paths = await recordsWithChecks(root, search);
  const records = paths.map((path) => ({ path, text: readText(root, path) ?? "" }));
  const checks: Check[] = [];
  for (const { path, text } of [...rules, ...records, ...(await recordsNotCheckedOut(root))])
    checks.push(...(await checksIn(root, path, text)));
  return withHeld(root, checks);
}

/** Adds the checks that an agent has changed, and that stay in force until a person confirms that. */
export const withHeld = (root: string, checks: Check[]): Check[] => [
  ...checks,
  ...heldChecks(root).filter((held) => !checks.some((check) => digestOfCheck(check) === digestOfCheck(held))),
];
