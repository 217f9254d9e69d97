import { attempt, problemOf } from "../../core/errors.ts";
import { askLanguage, wording } from "../../core/language/language.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { HookReply } from "../../core/model/hook.ts";
import type { Correction } from "../../core/workflow/reply.ts";
import { noteAnswer } from "../../memory/sessions/session.ts";
import { changeSession, type HookContext } from "../context.ts";
import { tell } from "../notices.ts";

const WORDS = wording(
  {
    recorded: (accepted: boolean, subject: string) =>
      `aidlc recorded your ${accepted ? "approval" : "refusal"} of "${subject}".`,
    chose: (option: string) => `aidlc recorded your choice: ${option}.`,
    corrected: "aidlc saved your correction, and trusts the commands as corrected.",
    notRecorded: "aidlc did not record your answer.",
  },
  {
    recorded: (accepted, subject) => `aidlc: 「${subject}」の${accepted ? "承認" : "却下"}を記録しました。`,
    chose: (option) => `aidlc: 「${option}」を記録しました。`,
    corrected: "aidlc: 修正を保存し、修正後のコマンドの実行を許可しました。",
    notRecorded: "aidlc: 回答は記録されませんでした。",
  },
);

/** Neither of its options is a refusal. */
export const isChoice = ({ topic }: Ask): boolean => topic === "stale" || topic === "unit-gates";

/** The question that this session has put to the person, while it waits for them. */
export async function openAsk({ root, session }: HookContext): Promise<Ask | undefined> {
  const ask = session.asked?.ask;
  if (!ask?.reserved) return undefined;
  const { awaitsAnswer } = await import("../../engine/questions/settle.ts");
  return (await awaitsAnswer(root, session.intent, ask)) ? ask : undefined;
}

/** The one thing that a hook writes beyond local state. */
export async function recordVerdict(
  context: HookContext,
  ask: Ask,
  accepted: boolean,
  via: "picker" | "typed",
): Promise<HookReply> {
  const { gitIdentity } = await import("../../core/files/git.ts");
  const { settleAsk } = await import("../../engine/questions/settle.ts");
  const words = WORDS[askLanguage(ask)];
  const refused = await record(context, ask, () =>
    settleAsk(context.root, context.session.intent, ask, accepted, { via, by: gitIdentity(context.root) }),
  );
  if (refused) return refused;
  if (isChoice(ask)) {
    const option = ask.options[accepted ? 0 : 1] ?? "";
    return tell(`recorded the person's choice "${option}". Run \`aidlc next\`.`, words.chose(option));
  }
  const what = `${accepted ? "approval" : "refusal"} of "${ask.stage ?? ask.topic}"`;
  const command = ask.topic === "lesson" ? "aidlc retro" : "aidlc next";
  return tell(`recorded the person's ${what}. Run \`${command}\`.`, words.recorded(accepted, ask.stage ?? ask.topic));
}

/** For words that the person themself typed in answer to a trust question. */
export async function recordCorrections(context: HookContext, ask: Ask, corrections: Correction[]): Promise<HookReply> {
  const { correctConsent } = await import("../../engine/questions/consent.ts");
  return (
    (await record(context, ask, () => correctConsent(context.root, ask.id, corrections))) ??
    tell("saved and trusted the person's corrected commands. Run `aidlc next`.", WORDS[askLanguage(ask)].corrected)
  );
}

/** Returns a reply only if the answer was refused. */
async function record(context: HookContext, ask: Ask, settle: () => Promise<void>): Promise<HookReply | undefined> {
  try {
    await settle();
  } catch (error) {
    const { code, message, fix } = problemOf(error);
    if (code === "INTERNAL") throw error;
    return tell(`the answer was not recorded. ${message} ${fix}`, `${WORDS[askLanguage(ask)].notRecorded} ${message}`);
  }
  // The answer is on record, and is acknowledged whatever becomes of the session.
  attempt(() => changeSession(context, noteAnswer));
  return undefined;
}
