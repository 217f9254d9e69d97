import { type Phrase, stepName, t, term } from "../words.ts";

const QUESTIONS = new Map<string, Phrase>([
  ["gate", "Review {stage}"],
  ["go-ahead", "Give the go-ahead for {stage}"],
  ["waiver", "Waive a failed check"],
  ["replan", "Change the plan"],
  ["route", "Take a composed route"],
  ["unit-gates", "Choose how the other units are approved"],
  ["trace", "Accept gaps in the trace"],
  ["stale", "Redo stale work, or keep it"],
  ["trust", "Trust a command"],
  ["lesson", "Learn a rule from failures"],
  ["rules", "Change the rules"],
]);

export function titleOf({ topic, stage = "" }: { topic: string; stage?: string }): string {
  const phrase = QUESTIONS.get(topic);
  return phrase
    ? t(phrase, { stage: stepName(stage) })
    : t("Decide: {topic}", { topic: [term(topic), stage].join(" ").trim() });
}
