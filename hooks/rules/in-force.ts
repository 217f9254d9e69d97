// The one way in which a hook learns which checks bind its session.
import { activeStage, activeWork, type HookContext } from "../context.ts";
import { type Rules, storedIndex } from "./rule-index.ts";

const NO_RULES: Rules = { checks: [], sections: [], areWritten: false, digests: {}, problems: [] };

const alreadyRead = new WeakMap<HookContext, Rules>();

/** The rules that bind this session now. A phase's files count only during a stage of that phase. */
export async function rulesInForce(context: HookContext): Promise<Rules> {
  const rules = alreadyRead.get(context) ?? (await readRules(context));
  alreadyRead.set(context, rules);
  return rules;
}

async function readRules(context: HookContext): Promise<Rules> {
  const index = storedIndex(context) ?? (await (await import("./build-index.ts")).buildIndex(context));
  if (!index.outsideWorkflows && !(await activeWork(context))) return NO_RULES;
  if (Object.keys(index.phases).length === 0) return index;
  const stage = await activeStage(context);
  const binds = (file: string) => [undefined, stage?.phase].includes(index.phases[file]);
  return {
    ...index,
    checks: index.checks.filter(({ check }) => binds(check.file)),
    sections: index.sections.filter(({ file }) => binds(file)),
  };
}
