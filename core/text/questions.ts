// The file in which an intent keeps what its person was asked. People edit it too, in any language.
import { eolOf, splitLines } from "./encoding.ts";
import { scanLines } from "./scan.ts";

export interface Question {
  text: string;
  recommended: string;
  answer: string;
  /** The index of its `Answer:` line, or of the line after which one belongs. */
  answerAt: { index: number; exists: boolean };
}

const field = (names: string) => new RegExp(`^[\\s>*_[-]*(?:${names})[*_\\]]*\\s*[:：][*_]*\\s*(.*)$`, "i");
const RECOMMENDED = field("recommended|recommendation|推奨|おすすめ");
const ANSWER = field("answer|回答|答え");

/** A heading with a `Recommended:` or `Answer:` line below it is a question. */
export function questionsIn(markdown: string): Question[] {
  const sections: (Question & { isQuestion: boolean })[] = [];
  scanLines(markdown).forEach((line, index) => {
    if (line.kind === "heading") {
      sections.push({
        text: line.title,
        recommended: "",
        answer: "",
        answerAt: { index, exists: false },
        isQuestion: false,
      });
    }
    const current = sections.at(-1);
    if (!current || line.kind !== "text") return;
    const [recommended, answer] = [RECOMMENDED.exec(line.text), ANSWER.exec(line.text)];
    current.isQuestion ||= Boolean(recommended ?? answer);
    if (answer) Object.assign(current, { answer: answer[1]?.trim(), answerAt: { index, exists: true } });
    else if (recommended) current.recommended = recommended[1]?.trim() ?? "";
    else if (current.answerAt.exists) current.answer = `${current.answer} ${line.text}`.trim();
    if (!current.answerAt.exists) current.answerAt.index = index;
  });
  return sections.filter(({ isQuestion }) => isQuestion);
}

export function withAnswer(markdown: string, { answerAt: { index, exists } }: Question, answer: string): string {
  const lines = splitLines(markdown);
  lines.splice(exists ? index : index + 1, exists ? 1 : 0, `Answer: ${answer.replace(/\s+/g, " ")}`);
  return lines.join(eolOf(markdown));
}
