// A question that a stage has written down holds the stage until it has an answer, from chat or from the file.

import { digestOf } from "../../core/digest.ts";
import { maskText } from "../../core/files/mask.ts";
import { readText } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { intentLanguage, wording } from "../../core/language.ts";
import { questionsFile } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Ask } from "../../core/model/directives.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { type Question, questionsIn, withAnswer } from "../../core/text/questions.ts";
import { sessionIntent } from "../records/find.ts";
import type { IntentRecord } from "../records/record.ts";
import { askInSession, type Call } from "./call.ts";

const DECIDE = wording("Decide for me", "おまかせ");

const idOf = ({ text }: Question) => `question-${digestOf(text, 6)}`;
const fileText = ({ root, ref }: IntentRecord) => readText(root, questionsFile(ref), LIMITS.definitionFile) ?? "";
const openIn = (text: string) => questionsIn(text).filter(({ answer }) => !answer);

export function askStageQuestion(call: Call, record: IntentRecord): Ask | undefined {
  const [question, ...others] = openIn(fileText(record));
  if (!question) return undefined;
  const more = others.length > 0 ? ` ${others.length} more follow.` : "";
  return askInSession(call, {
    kind: "ask",
    id: idOf(question),
    topic: "question",
    question: oneLine(question.text, 2000),
    options: [oneLine(question.recommended, 2000) || DECIDE[intentLanguage(record.intent)]],
    details: {
      other: `The person's own words are an answer too, and so is one written into ${questionsFile(record.ref)}.${more}`,
    },
    reserved: false,
  });
}

/** Does nothing if the person has answered in the file meanwhile. */
export function answerQuestion({ root, session }: Call, id: string, answer: string): void {
  const record = sessionIntent(root, session);
  if (!record) return;
  const text = fileText(record);
  const question = openIn(text).find((each) => idOf(each) === id);
  if (!question) return;
  writeFile(root, questionsFile(record.ref), withAnswer(text, question, maskText(answer)));
}
