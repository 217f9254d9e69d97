// `/aidlc allow`: a person lets the latest refused action through, once. Only a prompt that they typed gets here as theirs.
import { userLanguage } from "../../core/files/user-language.ts";
import { wording } from "../../core/language.ts";
import type { HookReply } from "../../core/model/hook.ts";
import type { Allowance } from "../../core/workflow/reply.ts";
import { recordWaiver } from "../../engine/checks/waivers.ts";
import { grantAllowance } from "../../memory/sessions/session.ts";
import { savePrompt } from "../../memory/sessions/store.ts";
import { changeSession, type HookContext } from "../context.ts";
import { tell } from "../notices.ts";

const WORDS = wording(
  {
    allowed: (action: string, file: string) => `aidlc: you allowed ${action} once. That is on record in ${file}.`,
    nothing: "aidlc: nothing was allowed, since no refusal is waiting. Have the agent try the action again first.",
    unclear:
      "aidlc: nothing was allowed, since this may be a request. To allow the action, type /aidlc allow: <reason>",
  },
  {
    allowed: (action, file) => `aidlc: ${action} を1回だけ許可しました。記録: ${file}`,
    nothing:
      "aidlc: 許可を待っている操作がないため、何も許可していません。先にエージェントにもう一度試させてください。",
    unclear:
      "aidlc: 作業の依頼とも読めるため、何も許可していません。許可するには /aidlc allow: <理由> と入力してください。",
  },
);

/** The skill would take the words for a request. */
const NO_COMMAND = "This message starts no workflow, so run no aidlc command for it.";

/** Returns nothing where the words turn out to be a request for work. */
export async function allow(
  context: HookContext,
  typed: Allowance,
  fromPerson: boolean,
): Promise<HookReply | undefined> {
  const { root, session } = context;
  const { refused } = session;
  if (typed.certainty !== "certain" && !refused) return undefined;
  if (!fromPerson || session.unattended) return tell("no person typed these words, so nothing was allowed.");

  const words = WORDS[await userLanguage(root, session.language)];
  const isFirstReply = refused?.age === 1;
  if (typed.certainty === "unlikely" || (typed.certainty === "doubtful" && !isFirstReply)) {
    const text = "nothing was allowed, since this may be a request for work. If it is about the refusal, start none.";
    return tell(text, words.unclear);
  }
  savePrompt(root, context.sessionId, "");
  if (!refused) return tell(`nothing was allowed, since no refusal is waiting. ${NO_COMMAND}`, words.nothing);

  const { key, action, rules, findings, goOn } = refused;
  // The record comes first, so that nothing is ever allowed without one.
  const file = recordWaiver(root, { findings, reason: typed.reason, allowed: { action, rules } });
  changeSession(context, (each) => grantAllowance(each, key));
  return tell(
    `the person allowed ${action}, once. ${NO_COMMAND} Commit ${file} with the work. ${goOn}`,
    words.allowed(action, file),
  );
}
