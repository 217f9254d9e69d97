// What `aidlc uninstall` removes from a project.

import { usageError } from "../../core/errors.ts";
import { SPACES } from "../../core/layout.ts";
import type { Host } from "../../protocols/hosts/host.ts";
import { refuseUnseen } from "../records/sparse.ts";
import type { Step } from "./plan.ts";
import { copyOfLogs, sharedState, workspace } from "./purge.ts";
import { RECEIPTS, readReceipt } from "./receipt.ts";
import { hostsIn, pathsWanted, planSetUp, type Scope } from "./set-up.ts";

interface UninstallRequest {
  leaving: readonly Host[];
  /** The person named the hosts, so a set-up that has none of them is left alone. */
  isNamed: boolean;
  local: boolean;
  purge: boolean;
  force: boolean;
}

/** `remaining` are the hosts that are still set up afterwards. */
export async function planUninstall(root: string, { leaving, isNamed, local, purge, force }: UninstallRequest) {
  if (!local) {
    const added = Object.keys(readReceipt(root, RECEIPTS.project)?.files ?? {});
    refuseUnseen(root, [RECEIPTS.project, ...added, ...(purge ? [SPACES] : [])]);
  }
  const staying = (scope: Scope) => hostsIn(root, scope).filter((host) => !leaving.includes(host));
  const scopes: Scope[] = local ? ["local"] : ["local", "project"];
  const remaining = [...staying("local"), ...(local ? hostsIn(root, "project") : staying("project"))];
  if (purge && remaining.length > 0) {
    throw usageError("The workspace serves the team's set-up too, so --local cannot purge it.", "Leave one out.");
  }
  const steps: Step[] = [];
  for (const scope of scopes) {
    if (isNamed && staying(scope).length === hostsIn(root, scope).length) continue;
    const planned = await planSetUp({ root, scope, hosts: staying(scope), force });
    // An edited file that a remaining host still uses must not be reported as left behind.
    const inUse = await pathsWanted(root, scope, staying(scope));
    steps.push(...planned.filter(({ change, path }) => change !== "kept" || !inUse.includes(path)));
  }
  if (remaining.length === 0) steps.push(...sharedState(root));
  if (purge) steps.push(...copyOfLogs(root), ...workspace(root));
  return { steps, remaining };
}
