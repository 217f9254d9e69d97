// The one rule that holds with none written: an intent's code reaches the trunk, or skips git's hooks, only once approved.
import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { orNothing } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { commitOf, commonDirOf, targetOf } from "../../core/files/refs.ts";
import { findRoot, type Repository, repositoryOf } from "../../core/files/root.ts";
import { trunkName } from "../../core/files/trunk.ts";
import { groupBy } from "../../core/groups.ts";
import type { Breach } from "../../core/model/hook.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import type { Checkout, UnapprovedWork } from "../../engine/verify/unapproved-commits.ts";
import type { HookContext } from "../context.ts";
import { gitCallsIn } from "../shell-effects.ts";
import { type Landing, Rehearsal } from "./landings.ts";

const TO_TRUNK = { rule: "Only approved code goes to the trunk", instead: "push it to a branch of its own." };
const PAST_HOOKS = {
  rule: "Unapproved code does not skip git's hooks",
  instead: "let the hooks run, and mend what they find.",
};

const RULES: Record<Landing["way"], Breach["check"]> = {
  push: TO_TRUNK,
  merge: { ...TO_TRUNK, instead: "leave it on its branch." },
  "pull request": {
    ...TO_TRUNK,
    instead: "leave the pull request open. If you mean another one, name it by its branch.",
  },
  "no-verify": PAST_HOOKS,
};

export async function guardTrunk(context: HookContext, line: string, cwd: string): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const calls of groupBy(gitCallsIn(line, cwd), (call) => repositoryOf(call.cwd)?.top).values()) {
    const checkout = checkoutAt(context, calls[0].cwd);
    if (!checkout) continue;
    const configured = (await loadConfig(checkout.home).catch(() => undefined))?.trunk;
    const trunk = await trunkName(checkout.repository, configured);
    const rehearsal = new Rehearsal(checkout.root, trunk, (await targetOf(checkout.repository, "HEAD")) ?? "HEAD");
    for (const call of calls) rehearsal.run(call);
    for (const landing of rehearsal.landings) breaches.push(...(await breachesOf(checkout, landing)));
  }
  return breaches;
}

/** Returns nothing for a submodule or another repository, which has a trunk of its own and no intents. */
function checkoutAt(context: HookContext, folder: string): Checkout | undefined {
  // git may run at the top of a repository in which the project is only one folder.
  const home = findRoot(folder) ?? context.root;
  const [repository, ofHome] = [
    repositoryOf(orNothing(() => realpathSync.native(folder)) ?? folder),
    repositoryOf(home),
  ];
  if (!repository || !ofHome || commonDirOf(repository) !== commonDirOf(ofHome)) return undefined;
  const root = join(repository.top, relative(ofHome.top, home));
  return { root, home, repository, conducted: home === context.root ? context.session.intent : undefined };
}

async function breachesOf(checkout: Checkout, { way, commits, known, only }: Landing): Promise<Breach[]> {
  const { unapprovedWorkIn } = await import("../../engine/verify/unapproved-commits.ts");
  const { summarizeCode } = await import("../../core/changes/ownership.ts");
  const tips = await tipsOf(checkout.repository, known);
  const found: UnapprovedWork[] = [];
  for (const each of commits) found.push(...(await unapprovedWorkIn(checkout, each, tips)));
  return found.flatMap(({ intent, isInProgress, patches }) => {
    const concerned = patches.filter(({ path }) => !only || only.includes(path));
    if (concerned.length === 0) return [];
    const files = listSome(
      concerned.map(({ path }) => oneLine(path)),
      5,
    );
    const fix = isInProgress
      ? "Have the person approve it at its gate first."
      : intent.standing === "active"
        ? "It changed after its gate: ask the person to run `aidlc approve` at a terminal."
        : `To get it approved, run \`aidlc restore --intent ${intent.ref.id}\` and finish the work.`;
    const cause = `no person has approved the code of ${intent.ref.id} in ${files}`;
    return { check: RULES[way], cause, fix, evidence: summarizeCode(concerned).patch_id };
  });
}

async function tipsOf(repository: Repository, refs: readonly string[]): Promise<string[]> {
  const tips = await Promise.all(refs.map((ref) => commitOf(repository, ref)));
  return tips.filter((tip) => tip !== undefined);
}
