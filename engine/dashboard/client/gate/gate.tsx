import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Place, Review } from "../../model/views.ts";
import { mayDecide, useLive } from "../api.ts";
import { linkAt, linkTo } from "../links.ts";
import { Alert, Empty, headlineOf, Loaded, Mark, Plain, WholeRequest } from "../parts/basics.tsx";
import { inLanguage, labelFor, stepName, t } from "../words.ts";
import { Commenting, useDraft } from "./comments.tsx";
import { Decision } from "./decision.tsx";
import { Evidence, Material } from "./material.tsx";
import type { Passage } from "./passages.ts";

export function GateView({ checkout, id }: Place) {
  const live = useLive("gate", { checkout, id });
  const [answered, setAnswered] = useState<{ choice: Answer["choice"]; review: Review }>();
  // What is being read stays as it is: swapping it silently would have the person approve what they never saw.
  const [pinned, setPinned] = useState<Review>();
  const latest = live.data?.review;
  const review = pinned ?? latest;
  useEffect(() => setPinned(review), [review]);

  if (answered) {
    const showNext = () => {
      setPinned(latest);
      setAnswered(undefined);
    };
    return (
      <Answered {...answered} next={latest?.seen === answered.review.seen ? undefined : latest} onNext={showNext} />
    );
  }
  if (!review)
    return (
      <div class="page narrow">
        <Loaded live={live}>{() => <NothingWaits />}</Loaded>
      </div>
    );
  const isOutdated = live.data !== undefined && latest?.seen !== review.seen;
  return (
    <div class="page">
      <Heading review={review} />
      <Alert trouble={live.trouble} />
      {isOutdated && (
        <p class="notice waits pinned" role="alert">
          <span class="grow">
            {t(
              latest
                ? "This changed while you were reading."
                : "This no longer waits for you: it was answered, or the work has moved on.",
            )}
          </span>
          {latest ? (
            <button type="button" onClick={() => setPinned(latest)}>
              {t("Show the new version")}
            </button>
          ) : (
            <a href={linkTo("")}>{t("Back to the inbox")}</a>
          )}
        </p>
      )}
      <Desk
        key={`${review.topic} ${review.stage}`}
        review={review}
        isOutdated={isOutdated}
        onAnswered={(choice) => setAnswered({ choice, review })}
      />
    </div>
  );
}

function Desk({
  review,
  isOutdated,
  onAnswered,
}: {
  review: Review;
  isOutdated: boolean;
  onAnswered: (choice: Answer["choice"]) => void;
}) {
  const [draft, setDraft] = useDraft(review);
  const [passage, setPassage] = useState<Passage>();
  const takesComments = !review.question && mayDecide();
  return (
    <div class="desk">
      <div class="material">
        <Material review={review} onComment={takesComments ? (path) => setPassage({ path, quote: "" }) : undefined} />
      </div>
      <div class="margin">
        <Decision
          review={review}
          draft={draft}
          isOutdated={isOutdated}
          onDraft={setDraft}
          onEdit={setPassage}
          onAnswered={onAnswered}
        />
        <Evidence review={review} />
      </div>
      {takesComments && (
        <Commenting seen={review.seen} draft={draft} passage={passage} onDraft={setDraft} onPassage={setPassage} />
      )}
    </div>
  );
}

const Heading = ({ review }: { review: Review }) => (
  <div class="page-head">
    <h1>{labelFor(review.title, review.stage)}</h1>
    <p>
      {review.request && (
        <a href={linkAt("intent", review)}>
          <Plain text={headlineOf(review.request)} />
        </a>
      )}{" "}
      {review.worktree && <span class="pill">{review.worktree}</span>}
    </p>
    {review.covers.length > 0 && (
      <p class="small">{t("This gate also covers {stages}.", { stages: review.covers.map(stepName).join(", ") })}</p>
    )}
    {review.request && <WholeRequest request={review.request} />}
  </div>
);

function Answered({
  choice,
  review,
  next,
  onNext,
}: {
  choice: Answer["choice"];
  review: Review;
  next?: Review;
  onNext: () => void;
}) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <div class="page narrow outcome">
      <Mark state={choice === "revise" ? "running" : "done"} />
      <h1 ref={heading} tabIndex={-1}>
        {review.question
          ? t("You chose: {option}", {
              option: inLanguage(review.question).options[choice === "approve" ? 0 : 1] ?? "",
            })
          : t(choice === "approve" ? "Approved" : "Changes requested")}
      </h1>
      <p>{t("It is on record. Type {invocation} in the agent's session to have it carry on.")}</p>
      <p class="actions" role="status">
        {next && (
          <button type="button" class="primary" onClick={onNext}>
            {labelFor(next.title, next.stage)}
          </button>
        )}
        <a class="button" href={linkTo("")}>
          {t("Back to the inbox")}
        </a>
        {review.request && (
          <a class="button" href={linkAt("intent", review)}>
            {t("See the intent")}
          </a>
        )}
      </p>
    </div>
  );
}

const NothingWaits = () => (
  <>
    <div class="page-head">
      <h1>{t("Nothing to decide here")}</h1>
    </div>
    <Empty>
      {t(
        "It was answered, or it is the agent's move. If code changed after its checks, type {invocation} to have them run again.",
      )}
    </Empty>
  </>
);
