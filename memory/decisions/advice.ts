// What an agent is told of a record, in the same words and under the same keys from a hook and from a stage.

import { type Language, wording } from "../../core/language/language.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { type Activity, noteActivity } from "./activity.ts";
import type { Catalogue, DecisionRecord } from "./catalogue.ts";
import { type Contradiction, contradictionsIn, contradictionsOf } from "./contradictions.ts";
import { keyFor } from "./keys.ts";
import { defused, nameOf, quoted } from "./quote.ts";
import { citedIn, gistOf, MOST_NAMED, relevantTo, requestQuery } from "./relevance.ts";

export interface Advice {
  record: DecisionRecord;
  /** Set if something brings back an option that the record rejected. */
  contradiction?: { option: string; where: NonNullable<Activity["where"]>; name: string };
}

const warning =
  (where: NonNullable<Activity["where"]>, name = "") =>
  ({ record, option }: Contradiction): Advice => ({ record, contradiction: { option, where, name } });

/** At most three records, those that the request contradicts first. `background` is what else is known of the work. */
export function adviceOnRequest(catalogue: Catalogue, request: string, background: readonly string[] = []): Advice[] {
  if (catalogue.live.length === 0) return [];
  const about = [request, ...background].flatMap((text) => [
    ...citedIn(catalogue, gistOf(text)),
    ...relevantTo(catalogue, requestQuery(text)),
  ]);
  const all = [
    ...contradictionsIn(catalogue, request, about).map(warning("prompt")),
    ...about.map((record) => ({ record })),
  ];
  return all.filter(({ record }, at) => all.findIndex((each) => each.record === record) === at).slice(0, MOST_NAMED);
}

export const adviceOnDocument = (catalogue: Catalogue, path: string, text: string): Advice[] =>
  contradictionsIn(catalogue, text).map(warning("document", defused(path.replace(/^.*\//, ""))));

/** One for each option, however many of its packages are added. */
export function adviceOnDependencies(catalogue: Catalogue, names: readonly string[]): Advice[] {
  const all = names
    .slice(0, 500)
    .flatMap((name) => contradictionsOf(catalogue, name).map(warning("dependency", defused(name, 80))));
  return all.filter((advice, at) => all.findIndex((each) => keyOf(each) === keyOf(advice)) === at);
}

export const keyOf = ({ record, contradiction }: Advice): string =>
  keyFor(record.path, contradiction ? `${contradiction.where} ${contradiction.option}` : "named");

/** A record that this context has heard of in any way is not suggested again. */
export const isNews = (advice: Advice, noticed: readonly string[]): boolean =>
  advice.contradiction
    ? !noticed.includes(keyOf(advice))
    : !noticed.some((key) => key.startsWith(keyFor(advice.record.path, "")));

const WORDS = wording(
  {
    subject: {
      prompt: () => "The request",
      document: (name: string) => name,
      dependency: (name: string) => `The new dependency ${name}`,
    },
    bringsBack: (subject: string, option: string, id: string, choice: string) =>
      `${subject} brings back ${option}, which ADR ${id} rejected; it ${choice}.`,
    chose: (option: string, path: string) => `chose ${option} (${path})`,
    decided: (decision: string, path: string) => `decided ${decision} (${path})`,
  },
  {
    subject: { prompt: () => "この依頼", document: (name) => `${name} `, dependency: (name) => `新しい依存 ${name} ` },
    bringsBack: (subject, option, id, choice) =>
      `${subject}は、ADR ${id} で却下された ${option} を再び持ち込みます。${choice}。`,
    chose: (option, path) => `採用されたのは ${option} です（${path}）`,
    decided: (decision, path) => `決定は ${decision} です（${path}）`,
  },
);

/** What happened, for a person, or for an agent to pass on to one. */
export function findingOf({ record, contradiction }: Advice, language: Language = "en"): string {
  const path = defused(record.path);
  if (!contradiction) return `${nameOf(record)} (${path})${record.decision && `: ${quoted(record.decision)}`}`;
  const [words, { where, name, option }] = [WORDS[language], contradiction];
  const choice = record.chosen
    ? words.chose(quoted(record.chosen), path)
    : words.decided(quoted(record.decision || record.title, 160), path);
  return words.bringsBack(words.subject[where](name), quoted(option), defused(record.id), choice);
}

export const supersedeCommand = ({ live }: Catalogue, record: DecisionRecord): string =>
  `aidlc adr supersede ${shellWord(defused(live.some((other) => other !== record && other.id === record.id) ? record.path : record.id))} "<new title>"`;

/** A sub-agent cannot ask the person, so it reports. */
export function lineOf(catalogue: Catalogue, advice: Advice, forSubagent = false, language: Language = "en"): string {
  if (!advice.contradiction) return findingOf(advice);
  const remedy = forSubagent
    ? "Follow the record, or say in your answer why it should be superseded."
    : `Tell the person before going on, and offer to follow the record or to supersede it: \`${supersedeCommand(catalogue, advice.record)}\`.`;
  return `${findingOf(advice, language)} ${remedy}`;
}

export function noteAdvice(root: string, session: string, given: readonly Advice[]): void {
  const activities = given.flatMap(({ record: { path }, contradiction }): Activity[] => [
    { session, kind: "suggested", path },
    ...(contradiction
      ? [{ session, kind: "contradicted" as const, path, option: contradiction.option, where: contradiction.where }]
      : []),
  ]);
  noteActivity(root, activities);
}
