import { summarizeCode } from "../../core/changes/ownership.ts";
import { stagesShownAt } from "../../core/checks/claims.ts";
import { describeClaims } from "../../core/checks/describe.ts";
import { intentLanguage, wording } from "../../core/language/language.ts";
import { listIn } from "../../core/language/phrases.ts";
import { lastApproval, stagesUnderGate } from "../../core/workflow/intent.ts";
import type { WorkPosition } from "../../core/workflow/position.ts";
import { claimsNow } from "../checks/current-state.ts";
import { codeChanges } from "../records/code-changes.ts";
import type { IntentRecord } from "../records/record.ts";
import { describeCode } from "./gate.ts";

const WORDS = wording(
  { stages: "Not approved yet", code: "Code, not all of it approved" },
  { stages: "まだ承認されていないステージ", code: "未承認の変更を含むコード" },
);

/** Asks before a stage deploys or spends, and says what of the work before it no gate has shown yet. */
export async function proposeGoAhead(record: IntentRecord, { stage, attempt }: WorkPosition): Promise<void> {
  const { intent } = record;
  const unseen = stagesUnderGate(intent, stage)
    .slice(1)
    .map(({ slug }) => slug);
  const { patches = [], look } = await codeChanges(record);
  const code = summarizeCode(patches);
  const isCodeUnseen = patches.length > 0 && code.patch_id !== lastApproval(intent)?.patch_id;
  const claims = await claimsNow(record, stagesShownAt(intent, stage).slice(0, -1), look);
  const language = intentLanguage(intent);
  const words = WORDS[language];
  const unapproved = [
    ...(unseen.length > 0 ? [`${words.stages}: ${listIn(language, unseen, 30)}`] : []),
    ...(isCodeUnseen ? [`${words.code}: ${describeCode(code, language)}`, ...describeClaims(claims, language)] : []),
  ];
  await record.commit({ type: "Propose", proposal: { topic: "go-ahead", stage: stage.slug, attempt, unapproved } });
}
