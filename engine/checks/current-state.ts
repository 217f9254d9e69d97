// Looks at the tree and the checks as they are now, to tell which of the logged results still hold.

import { type Claim, type CurrentState, claimsOf } from "../../core/checks/claims.ts";
import { digestOf } from "../../core/digest.ts";
import { loadConfig } from "../../core/files/config.ts";
import { peekText } from "../../core/files/read.ts";
import { digestOfTree } from "../../core/files/snapshot.ts";
import type { TreeStatus } from "../../core/files/uncommitted.ts";
import type { CheckResult } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config.ts";
import type { Stage } from "../../core/model/graph.ts";
import { type Intent, progressOf } from "../../core/workflow/intent.ts";
import { heldChecks } from "../../memory/rules/confirmed.ts";
import { digestOfCheck } from "../../memory/rules/kinds.ts";
import { SameCode } from "./same-code.ts";

/** How long to wait for a command is no part of what it checks. */
export const digestOfSettings = ({ timeout: _, wait: __, setup: ___, ...commands }: ChecksConfig = {}): string =>
  digestOf(commands, 12);

/** What the record says of `stages`, as of now. `look` spares a second run of git. */
export async function claimsNow(
  { root, intent }: { root: string; intent: Intent },
  stages: readonly Stage[],
  treeStatus?: TreeStatus,
): Promise<Claim[]> {
  return claimsOf(intent, stages, await currentStateOf(root, intent, stages, treeStatus));
}

/** Reads only what the results of `stages` depend on, so it costs nothing if they have none. */
export async function currentStateOf(
  root: string,
  intent: Intent,
  stages: readonly Stage[],
  treeStatus?: TreeStatus,
): Promise<CurrentState> {
  const results = stages.flatMap(({ slug }) => progressOf(intent, slug).report?.checks ?? []);
  // If git fails, the empty digest matches no result, so all of them count as outdated.
  const tree = results.some(({ code_digest }) => code_digest)
    ? await digestOfTree(root, treeStatus).catch(() => "")
    : "";
  const sameCode = new SameCode(root);
  const current = new Set<string>();
  for (const file of new Set(results.map(({ rule_file }) => rule_file)))
    for (const check of await digestsIn(root, file).catch(() => [])) current.add(`${file} ${check}`);
  return {
    isTree: (digest) => digest === tree || sameCode.original(digest) === sameCode.original(tree),
    hasCheck: ({ rule_file, check }: CheckResult) => check === undefined || current.has(`${rule_file} ${check}`),
  };
}

async function digestsIn(root: string, ruleFile: string | undefined): Promise<string[]> {
  if (!ruleFile) return [digestOfSettings((await loadConfig(root)).checks)];
  const { checksIn } = await import("../../memory/rules/checks.ts");
  const notCheckedOut = async () => (await import("../../memory/decisions/sparse.ts")).recordsNotCheckedOut(root);
  const text = peekText(root, ruleFile) ?? (await notCheckedOut()).find(({ path }) => path === ruleFile)?.text;
  const held = heldChecks(root).filter(({ file }) => file === ruleFile);
  return [...(await checksIn(root, ruleFile, text ?? "")), ...held].map(digestOfCheck);
}
