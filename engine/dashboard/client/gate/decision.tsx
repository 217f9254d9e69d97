import type { Answer, Comment, Review } from "../../model/views.ts";
import { mayDecide } from "../api.ts";
import { Alert } from "../parts/basics.tsx";
import { ReadOnly, useDeciding } from "../parts/deciding.tsx";
import { inLanguage, t } from "../words.ts";
import { type Draft, NO_DRAFT, placeOf } from "./comments.tsx";

interface DecisionProps {
  review: Review;
  draft: Draft;
  isOutdated: boolean;
  onDraft(draft: Draft): void;
  onEdit(comment: Comment): void;
  onAnswered(choice: Answer["choice"]): void;
}

export function Decision({ review, draft, isOutdated, onDraft, onEdit, onAnswered }: DecisionProps) {
  const { checkout, id, seen, stage, approvers } = review;
  const question = review.question && inLanguage(review.question);
  const { busy, trouble, send } = useDeciding("answer");
  const hasWishes = !question && (draft.comments.length > 0 || draft.note.trim() !== "");
  const corrections = review.takesCorrections ? draft.note.trim() : "";

  async function choose(choice: Answer["choice"]) {
    if (
      choice === "approve" &&
      hasWishes &&
      !confirm(t("Approve as it stands? Your comments will not reach the agent."))
    )
      return;
    const words = choice === "revise" ? draft : corrections ? { note: corrections } : {};
    if (!(await send({ checkout, id, seen, stage, choice, ...words } satisfies Answer))) return;
    onDraft(NO_DRAFT);
    onAnswered(choice);
  }

  return (
    <section class="card decision">
      <h2>{t("Your decision")}</h2>
      {approvers && (
        <p class="muted small">{t("Only {names} can approve this stage.", { names: approvers.join(", ") })}</p>
      )}
      {!mayDecide() && <ReadOnly />}
      {mayDecide() && !question && <Wishes draft={draft} onDraft={onDraft} onEdit={onEdit} />}
      {mayDecide() && review.takesCorrections && (
        <textarea
          rows={2}
          spellcheck={false}
          aria-label={t("Corrections, one a line")}
          placeholder={t("Corrections, one a line")}
          value={draft.note}
          onInput={(event) => onDraft({ ...draft, note: event.currentTarget.value })}
        />
      )}
      <Alert trouble={trouble} />
      {mayDecide() && (
        <div class="actions">
          {question ? (
            <button type="button" disabled={busy || isOutdated} onClick={() => choose("decline")}>
              {question.options[1]}
            </button>
          ) : (
            <button
              type="button"
              class={hasWishes ? "primary" : ""}
              disabled={busy || !hasWishes}
              onClick={() => choose("revise")}
            >
              {t("Request changes")}
            </button>
          )}
          <button
            type="button"
            class={hasWishes ? "" : "primary"}
            disabled={busy || isOutdated}
            onClick={() => choose("approve")}
          >
            {corrections ? t("Approve as corrected") : (question?.options[0] ?? t("Approve"))}
          </button>
        </div>
      )}
    </section>
  );
}

const Wishes = ({ draft, onDraft, onEdit }: Pick<DecisionProps, "draft" | "onDraft" | "onEdit">) => (
  <>
    {draft.comments.length === 0 ? (
      <p class="muted small keys">
        <kbd>j</kbd> <kbd>k</kbd> {t("move through the text")} · <kbd>c</kbd> {t("comments")}
      </p>
    ) : (
      <ul class="comments">
        {draft.comments.map((comment) => (
          <li>
            <div class="comment-head">
              <span class="path grow">{placeOf(comment)}</span>
              <button type="button" class="quiet" onClick={() => onEdit(comment)}>
                {t("Edit")}
              </button>
              <button
                type="button"
                class="quiet"
                onClick={() => onDraft({ ...draft, comments: draft.comments.filter((each) => each !== comment) })}
              >
                {t("Remove")}
              </button>
            </div>
            {comment.quote && <blockquote class="clamp">{comment.quote}</blockquote>}
            <p class="verbatim">{comment.text}</p>
          </li>
        ))}
      </ul>
    )}
    <textarea
      rows={2}
      aria-label={t("A note for the agent")}
      placeholder={t("A note for the agent")}
      value={draft.note}
      onInput={(event) => onDraft({ ...draft, note: event.currentTarget.value })}
    />
  </>
);
