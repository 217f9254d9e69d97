// Picks out of a stage's document the passages that answer a reviewer's questions.
import { scanLines } from "../../core/text/scan.ts";

export type Question = "what" | "why" | "decisions" | "look";

/**
 * The labels that the shipped stages ask for, and their usual Japanese. A passage of proof answers no question here:
 * it is the agent's word, and evidence is printed from the claims.
 */
const LABELS: Record<Question | "none", RegExp> = {
  none: /^(?:proof|result|evidence|tests?|failing test|verification|checks?|証明|証拠|検証|結果|テスト|失敗するテスト|確認結果)$/i,
  look: /^(?:look at|what to look at|read first|findings|found|left open|risks?)$|確認|注目|注意|見[るてどほ]|読む|レビュー|指摘|未解決|未対応|残[るっ]|所見/i,
  decisions: /^(?:decisions?|assumptions|departures)$|決定|判断|決め|前提|仮定|逸脱/i,
  why: /^(?:why|symptom|cause|problem)$|理由|原因|症状|背景|課題|なぜ/i,
  what: /^(?:what(?: changed)?|changes?|summary|built|mended)$|変更|変わ|内容|概要|何|実装した/i,
};

const LABELLED = /^(?:[-*+]\s+)?(?:\*\*|__)(.{1,60}?)[:：.]?(?:\*\*|__)\s*[:：]?\s*(.*)$/;
const PLAINLY_LABELLED = /^(?:[-*+]\s+)?([^\s:：][^:：]{0,19})[:：]\s*(.*)$/;

const questionOf = (label: string) =>
  (Object.keys(LABELS) as (keyof typeof LABELS)[]).find((question) => LABELS[question].test(label.trim()));

export interface Passage {
  /** Undefined for what stands under no known label. */
  answers?: Question | "none";
  text: string;
}

/** A passage starts at a heading, or at an unindented line that opens with a known label, and runs to the next. */
export function passagesIn(markdown: string): Passage[] {
  const passages: Passage[] = [{ text: "" }];
  for (const line of scanLines(markdown)) {
    const bold = line.kind === "text" && LABELLED.exec(line.text);
    const [, label = "", rest = ""] = bold || (line.kind === "text" && PLAINLY_LABELLED.exec(line.text)) || [];
    const last = passages.at(-1);
    // The document's title names the stage or the work, and the pull request has a title of its own.
    if (line.kind === "heading")
      passages.push({ answers: line.level > 1 ? questionOf(line.title) : undefined, text: "" });
    else if (label && questionOf(label)) passages.push({ answers: questionOf(label), text: `${rest}\n` });
    else if (last && line.kind !== "markup") last.text += `${line.text.replace(/^ {2}/, "")}\n`;
  }
  return passages.map(({ answers, text }) => ({ answers, text: text.trim() })).filter(({ text }) => text);
}
