// Putting a proposal to a person. Nothing here changes a rule: only their verdict does.
import { usageError, WorkflowError } from "../../core/errors.ts";
import { userLanguage } from "../../core/files/user-language.ts";
import { APPROVE, wording as inBothLanguages } from "../../core/language/language.ts";
import { suggest } from "../../core/text/nearest.ts";
import { foldName, oneLine, printable } from "../../core/text/phrases.ts";
import { scrubberFor } from "../../memory/lessons/scrub.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { readSession } from "../../memory/sessions/store.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import { askConsent, editOf } from "../records/consents.ts";
import { draft } from "./draft.ts";
import { type Candidate, Retrospective } from "./retrospective.ts";
import { lastPut, rememberPut, type Wording } from "./wordings.ts";

const WORDS = inBothLanguages(
  {
    add: (file: string, checked: boolean) => `Add this ${checked ? "rule and check" : "rule"} to ${file}?`,
    reject: "Reject",
  },
  { add: (file, checked) => `次のルール${checked ? "とチェック" : ""}を ${file} に追加しますか？`, reject: "却下" },
);

/** It is sent with every stage from now on. */
const LONGEST_RULE = 400;

export async function putProposal(root: string, id: string, changes: Wording) {
  const review = new Retrospective(root);
  const candidate = openCandidate(review, foldName(id));
  const wording = { ...lastPut(root, candidate.pattern.id)?.wording, ...changes };
  const { proposal, after } = await draft(review, candidate, wording);
  const { file, rule, check, diff } = proposal;
  if (check) await parseChecks(file, after);

  const lesson = { pattern: proposal.id, file, rule, checked: check !== undefined };
  rememberPut(root, { wording, space: candidate.space, lesson });
  const language = await userLanguage(root, readSession(root, callingSession()).language);
  const ask = askConsent(root, {
    topic: "lesson",
    subject: proposal.id,
    question: printable(`${WORDS[language].add(file, lesson.checked)}\n${addedIn(diff)}`),
    options: [APPROVE[language], WORDS[language].reject],
    trust: check?.run ? [check.run] : [],
    edits: [editOf(root, file, after)],
  });
  return { ask, proposal };
}

const addedIn = (diff: string) =>
  diff
    .split(/\r?\n/)
    .slice(2)
    .filter((line) => /^[+-]./.test(line))
    .join("\n");

function openCandidate(review: Retrospective, id: string): Candidate {
  const candidate = review.candidateFor(id);
  const closed = (message: string) =>
    new WorkflowError({ code: "NOT_ASKED", message, fix: "`aidlc retro` shows what is open." });
  if (!candidate) {
    const ids = review.patterns.map((pattern) => pattern.id);
    const fix = ids.length > 0 ? suggest(id, ids) : "`aidlc retro` lists the patterns.";
    throw new WorkflowError({ code: "NOT_FOUND", message: `There is no pattern "${id}".`, fix });
  }
  if (review.isRejected(candidate)) throw closed(`${id} was rejected, and its failure has not happened since.`);
  if (review.isAnswered(candidate)) throw closed(`${id} has its rule already.`);
  return candidate;
}

export function ruleIn(root: string, typed: string): string {
  const rule = oneLine(scrubberFor(root)(typed), Number.MAX_SAFE_INTEGER).replace(/^[-*#\s]+/, "");
  if (rule && rule.length <= LONGEST_RULE && !/```|~~~|<!--/.test(rule)) return rule;
  const message = `A rule is 1 to ${LONGEST_RULE} characters of plain text, with no fence or comment.`;
  throw usageError(message, "Say in a sentence what to do. Give a check with --run, --forbid or --require.");
}
