import { userLanguage } from "../../core/files/user-language.ts";
import { wording } from "../../core/language.ts";
import type { HookReply, Notice } from "../../core/model/hook.ts";
import { hasContent } from "../../core/text/scan.ts";
import { withoutExamples } from "../../memory/rules/delivered.ts";
import { isUntouched, undeliverableFiles } from "../../memory/rules/layers.ts";
import { rulesToSend } from "../../memory/rules/sources/sending.ts";
import { activeWork, type HookContext } from "../context.ts";
import { layersOf, reachesOutsideWorkflows, spaceOf } from "./reach.ts";

const UNDELIVERED = wording("rules were not delivered.", "ルールを届けられませんでした。");
const PRECEDENCE = "Where they disagree, the later file wins.";

/** Gives a new session the team's rules. While an intent is active it gives none, since each stage delivers them. */
export async function rulesAtStart(context: HookContext): Promise<HookReply> {
  const layers = layersOf(context).filter(({ scope }) => scope !== "phase");
  const written = layers.filter((layer) => !isUntouched(layer) && hasContent(layer.text));
  const own = rulesToSend(context.root, written, context.host.instructions);
  const problems = [
    ...layers.flatMap(({ problem }) => problem ?? []),
    ...undeliverableFiles(context.root, spaceOf(context)),
  ];
  if (own.length + problems.length === 0) return {};
  if ((await activeWork(context)) || !(await reachesOutsideWorkflows(context.root))) return {};

  const files = own.map(({ path, text }) => `\n[${path}]\n${withoutExamples(text).trim()}`);
  const rules: Notice = {
    text: [`aidlc: this team's rules bind your work in this session. ${PRECEDENCE}`, ...files].join("\n"),
    shorter: `aidlc: this team's rules bind your work in this session, and are too long to show here. Before you change anything, read in full: ${own.map(({ path }) => path).join(", ")}. ${PRECEDENCE}`,
  };
  const undelivered = problems.length > 0 && UNDELIVERED[await userLanguage(context.root, context.session.language)];
  return {
    notices: own.length > 0 ? [rules] : [],
    toPerson: problems.map(({ message, fix }) => `aidlc: ${undelivered} ${message} ${fix}`).join("\n"),
  };
}
