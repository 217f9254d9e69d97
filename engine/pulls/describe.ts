// The title and the description of a branch's pull request, from its intents' records. It needs no forge.
import { describeClaims } from "../../core/checks/describe.ts";
import { costOfAll } from "../../core/cost.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { maskCredentials, maskText } from "../../core/files/mask.ts";
import { peekText } from "../../core/files/read.ts";
import { intentLanguage, type Language, listIn, wording } from "../../core/language.ts";
import { outputsOf, questionsFile } from "../../core/layout.ts";
import { KIB, LIMITS } from "../../core/limits.ts";
import { inertCell, inertLine, inertText, withoutReferences } from "../../core/text/inert.ts";
import { foldName, oneLine, plural } from "../../core/text/phrases.ts";
import { questionsIn } from "../../core/text/questions.ts";
import { visible } from "../../core/text/quote.ts";
import { clip, itemsWithin } from "../../core/text/wire.ts";
import { settlesTickets } from "../../core/tickets.ts";
import {
  deferredStages,
  type Intent,
  isFinished,
  lastApproval,
  openFindings,
  stagesOf,
  takesWholeBranch,
} from "../../core/workflow/intent.ts";
import { describeThreads } from "../../core/workflow/threads.ts";
import { claimsNow } from "../checks/current-state.ts";
import { describeAllowances } from "../checks/waivers.ts";
import { weakenedRules } from "../checks/weakened.ts";
import { costOf } from "../cost/cost.ts";
import { describeCost } from "../cost/wording.ts";
import { repositoriesOf } from "../forges/remotes.ts";
import type { IntentRecord } from "../records/record.ts";
import { unapprovedCode } from "../verify/approved-code.ts";
import type { BranchReading } from "../verify/branch.ts";
import { type Passage, passagesIn, type Question } from "./passages.ts";

const WORDS = wording(
  {
    what: "What",
    why: "Why",
    decisions: "Decisions",
    evidence: "Evidence",
    look: "What to look at",
    ticket: "Ticket",
    cost: "What it cost",
    asked: "Asked",
    thenAsked: "Then asked",
    noChecks: "No check ran.",
    waived: "Waived",
    allowed: "Allowed once",
    approved: (by: string) => `Recorded as approved by ${by}.`,
    someone: "an unknown identity",
    unapproved: "No person has approved this work yet.",
    unfinished: "The work is not finished, and not approved as it stands.",
    late: "Changed with no person's approval",
    leftOut: (count: number) =>
      `This evidence is of a working tree with ${plural(count, "uncommitted file")}, which this pull request lacks.`,
    open: "Open after review",
    documents: "Documents",
  },
  {
    what: "変更内容",
    why: "理由",
    decisions: "判断したこと",
    evidence: "検証結果",
    look: "見てほしい点",
    ticket: "チケット",
    cost: "かかったコスト",
    asked: "依頼",
    thenAsked: "追加の依頼",
    noChecks: "チェックは実行されていません。",
    waived: "免除",
    allowed: "1回だけ許可された操作",
    approved: (by) => `${by} が承認したと記録されています。`,
    someone: "不明な人",
    unapproved: "この作業はまだ誰も承認していません。",
    unfinished: "作業は未完了で、現在の内容は承認されていません。",
    late: "承認されていない変更",
    leftOut: (count) =>
      `この検証結果は、このプルリクエストに含まれない未コミットのファイル${count}件がある作業ツリーのものです。`,
    open: "レビューで未解決の指摘",
    documents: "文書",
  },
);

type Sections = Record<Question | "evidence" | "ticket", string[]>;

const LONGEST_PASSAGE = 2 * KIB;
/** Six of these and the review threads stay well below GitHub's limit of 65,536 characters. */
const LONGEST_SECTION = 6 * KIB;

const bullet = (text: string) => `- ${inertLine(clip(maskText(text), 1500))}`;

export interface Description {
  title: string;
  text: string;
}

/** `records` are oldest first. `leftOut` are the uncommitted files that belong to none of them. */
export async function describePull(
  branch: BranchReading,
  records: [IntentRecord, ...IntentRecord[]],
  leftOut: string[],
): Promise<Description> {
  const language = intentLanguage(records[0].intent);
  const words = WORDS[language];
  const each: Sections[] = [];
  for (const record of records) each.push(await sectionsOf(branch, record, language));
  const unapproved =
    branch.intents.every(isFinished) && branch.intents.some(lastApproval)
      ? await unapprovedCode(branch, branch.intents)
      : [];
  const late = unapproved.map(({ patch }) => patch.path).filter((path) => !leftOut.includes(path));
  // These come first, so that no limit on length can drop them.
  const caveats = [
    ...(late.length > 0 ? [`${words.late}: ${listIn(language, late, 10)}`] : []),
    ...(leftOut.length > 0 ? [words.leftOut(leftOut.length)] : []),
    ...describeAllowances(branch.waivers, language).map((line) => `${words.allowed}: ${line}`),
  ].map(bullet);
  const all = (name: keyof Sections) => each.flatMap((sections) => sections[name]);
  const threads = records.map(({ intent }) => describeThreads(intent, language));
  const text = [
    section(words.what, all("what")),
    section(words.why, all("why")),
    section(words.decisions, all("decisions")),
    section(words.evidence, [...caveats, ...all("evidence")]),
    section(words.look, all("look")),
    section(
      threads[0]?.heading ?? "",
      threads.flatMap(({ lines }) => lines.map(bullet)),
    ),
    section(words.ticket, [...new Set(all("ticket"))]),
    section(words.cost, await costOfRecords(records, language)),
  ];
  return { title: titleOf(records[0]), text: text.filter(Boolean).join("\n\n") };
}

async function costOfRecords(records: IntentRecord[], language: Language): Promise<string[]> {
  const costs = await Promise.all(records.map((record) => costOf(record)));
  const { rows, note } = describeCost(costOfAll(costs.flatMap((cost) => cost ?? [])), language);
  const [heading, ...lines] = rows.map((cells) => `| ${cells.map(inertCell).join(" | ")} |`);
  const table = heading ? [heading, heading.replace(/[^|]+/g, "---"), ...lines].join("\n") : "";
  return [table, inertLine(note)].filter(Boolean);
}

function section(heading: string, blocks: string[]): string {
  const fitting = itemsWithin(blocks, LONGEST_SECTION);
  const shown = fitting.length < blocks.length ? [...fitting, `… (+${blocks.length - fitting.length})`] : fitting;
  // A blank line between two items would spread the whole list out.
  return shown.length > 0 ? `## ${heading}\n\n${shown.join("\n\n").replace(/^(- .*)\n\n(?=- )/gm, "$1\n")}` : "";
}

/** The passages of the stages' documents. Where the code's own document uses no known label, all of it says what changed. */
function passagesOf({ root, intent }: IntentRecord): Passage[] {
  return stagesOf(intent).flatMap((stage) =>
    outputsOf(intent.ref, stage).flatMap((path) => {
      const passages = passagesIn(maskCredentials(peekText(root, path, LIMITS.definitionFile) ?? ""));
      const saysWhat = passages.some(({ answers }) => answers === "what" || answers === "why");
      return stage.edits_code && !saysWhat
        ? passages.map(({ answers = "what", text }): Passage => ({ answers, text }))
        : passages;
    }),
  );
}

async function sectionsOf(branch: BranchReading, record: IntentRecord, language: Language): Promise<Sections> {
  const { root, intent } = record;
  const words = WORDS[language];
  const passages = passagesOf(record);
  const answering = (question: Question) =>
    passages.flatMap(({ answers, text }) => (answers === question ? inertText(clip(text, LONGEST_PASSAGE)) : []));
  const answered = questionsIn(peekText(root, questionsFile(intent.ref), LIMITS.definitionFile) ?? "").filter(
    ({ answer }) => answer,
  );
  const stages = stagesOf(intent);
  const documents = stages.flatMap((stage) => outputsOf(intent.ref, stage)).filter(record.documents);
  const claimed = await claimsNow(record, stages);
  // Once a claim names the tests that failed before the fix, the failing run's own count would read as a failure now.
  const isGreen = claimed.some(({ state, tests }) => state !== "outdated" && tests?.green);
  const claims = describeClaims(
    claimed.filter(({ was }) => !isGreen || was !== "red"),
    language,
  );
  const patches = ownPartOfBranch(root, intent, branch.fork, branch.patches);
  return {
    what: answering("what"),
    why: [
      ...answering("why"),
      bullet(`${words.asked}: ${oneLine(intent.request, 600)}`),
      ...intent.corrections.map((note) => bullet(`${words.thenAsked}: ${oneLine(note, 400)}`)),
    ],
    decisions: [...answering("decisions"), ...answered.map(({ text, answer }) => bullet(`${text} → ${answer}`))],
    evidence: [
      approvalOf(intent, language),
      ...(claims.length > 0 ? claims : [words.noChecks]),
      ...intent.waivers.map(
        ({ findings, reason }) => `${words.waived}: ${findings.map(({ message }) => message).join("; ")} (${reason})`,
      ),
    ].map((line) => bullet(branch.records.length > 1 ? `${intent.ref.id}: ${line}` : line)),
    look: [
      ...(await weakenedRules(root, intent, patches)).map(bullet),
      ...stages.flatMap(({ slug }) => openFindings(intent, slug)).map((finding) => bullet(`${words.open}: ${finding}`)),
      ...answering("look"),
      ...(documents.length > 2
        ? [
            bullet(
              `${words.documents}: ${listIn(
                language,
                documents.map((path) => `\`${path}\``),
                8,
              )}`,
            ),
          ]
        : []),
    ],
    ticket: ticketLines(record),
  };
}

function approvalOf(intent: Intent, language: Language): string {
  const words = WORDS[language];
  const approval = lastApproval(intent);
  if (!isFinished(intent)) return words.unfinished;
  if (!approval || deferredStages(intent).length > 0) return words.unapproved;
  return words.approved(approval.verdict.by?.replace(/\s*<.*/, "") || words.someone);
}

/** The only references in the description. Merging closes a ticket only if it is this project's and was the task. */
function ticketLines({ root, intent: { tickets } }: IntentRecord): string[] {
  const repositories = tickets ? repositoriesOf(root).map(foldName) : [];
  return (tickets?.read ?? []).map(({ id, name, url }) => {
    if (!url) return bullet(`\`${name}\``);
    const isOwn = name.startsWith("#") || repositories.includes(id.replace(/^[^/]+\/|#\d+$/g, ""));
    return isOwn && !url.includes("/pull/") && settlesTickets(tickets?.request ?? "")
      ? `- Closes ${name}`
      : `- ${encodeURI(url)}`;
  });
}

function titleOf(record: IntentRecord): string {
  const { request, tickets, plan } = record.intent;
  const ofTicket =
    tickets && (settlesTickets(tickets.request) || !tickets.read[0]?.url ? tickets.read[0]?.title : tickets.request);
  // A request for a review says nothing of what the branch does.
  const ofDocument = takesWholeBranch(plan)
    ? passagesOf(record).find(({ answers }) => answers === "what")?.text
    : undefined;
  const [sentence = ""] = visible(ofTicket || ofDocument || request)
    .trim()
    .split(ofTicket ? "\n" : /\n|(?<=\w{3})\. |。/);
  return withoutReferences(oneLine(maskText(sentence), 150).replace(/\.$/, ""));
}
