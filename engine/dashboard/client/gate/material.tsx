// What a person reads before deciding.
import type { ComponentChildren } from "preact";
import type { Review } from "../../model/views.ts";
import { linkTo } from "../links.ts";
import { Empty, Mark, nameOf, Plain, Section } from "../parts/basics.tsx";
import { Checks } from "../parts/checks.tsx";
import { DiffCard, Tally } from "../parts/diff.tsx";
import { DocumentCard, Prose } from "../parts/document.tsx";
import { inLanguage, stepName, t } from "../words.ts";

export function Material({ review, onComment }: { review: Review; onComment?: (path: string) => void }) {
  const { question, documents, code, ofOtherUnits = [], codeUnknown, sinceShown, revisionNote, reviews } = review;
  const action = (path: string) =>
    onComment && (
      <button
        type="button"
        class="quiet on-file"
        aria-label={t("Comment on {file}", { file: nameOf(path) })}
        onClick={() => onComment(path)}
      >
        {t("Comment")}
      </button>
    );
  const concerns = [
    ...review.warnings,
    ...reviews.flatMap(({ open }) => open).map((finding) => t("Open after review: {finding}", { finding })),
    ...(codeUnknown ? [t("The code is not shown: {why}", { why: codeUnknown })] : []),
  ];
  const sum = (side: "added" | "removed") => code.reduce((total, diff) => total + diff[side], 0);
  return (
    <>
      {question && (
        <p class="card question verbatim">
          <Plain text={inLanguage(question).question} />
        </p>
      )}
      {concerns.length > 0 && (
        <Section title={t("Look at this first")}>
          <ul class="notice waits facts">
            {concerns.map((text) => (
              <li>
                <Mark state="stale" />
                <span class="verbatim">
                  <Plain text={text} />
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {sinceShown && (
        <Section title={t("Changed since last shown")}>
          {revisionNote && (
            <details class="fold">
              <summary>{t("What was asked for")}</summary>
              <p class="verbatim">
                <Plain text={revisionNote} />
              </p>
            </details>
          )}
          {sinceShown.map((diff) => (
            <DiffCard key={diff.path} diff={diff} />
          ))}
          {sinceShown.length === 0 && <Empty>{t("Nothing has changed.")}</Empty>}
        </Section>
      )}
      {documents.length > 0 && (
        <Section title={t("Documents")} aside={onComment && t("Select a passage to comment on it")}>
          {documents.map((doc, at) => (
            <DocumentCard key={doc.path} doc={doc} id={`document-${at}`} action={action(doc.path)} />
          ))}
        </Section>
      )}
      {code.length > 0 && (
        <Section
          title={t(question ? "Changes" : "Code")}
          aside={<Tally added={sum("added")} removed={sum("removed")} />}
        >
          {code.map((diff, at) => (
            <DiffCard key={diff.path} diff={diff} id={`code-${at}`} action={action(diff.path)} />
          ))}
        </Section>
      )}
      {ofOtherUnits.length > 0 && (
        <Section title={t("From other units")}>
          <details class="fold">
            <summary>{t("{n} file|{n} files", { n: ofOtherUnits.length })}</summary>
            {ofOtherUnits.map((diff) => (
              <DiffCard key={diff.path} diff={diff} />
            ))}
          </details>
        </Section>
      )}
      {reviews.length > 0 && (
        <Section title={t("The reviewer's findings")} id="findings">
          {reviews.map((each) => (
            <Findings key={each.stage} {...each} />
          ))}
        </Section>
      )}
    </>
  );
}

const Findings = ({ stage, agent, open, noted, report }: Review["reviews"][number]) => (
  <details class="card file" open={open.length + noted.length > 0} data-path={report?.path}>
    <summary class="file-head">
      <span class="grow">
        {stepName(stage)}
        <small>{agent}</small>
      </span>
      <span class={open.length > 0 ? "pill bad" : "pill good"}>
        {open.length > 0 ? t("{n} open", { n: open.length }) : t("Nothing open")}
      </span>
    </summary>
    {report && <Prose doc={report} />}
  </details>
);

/** The router owns the URL's hash, so a jump within the page cannot be a link. */
const Jump = ({ to, children }: { to: string; children: ComponentChildren }) => {
  const jump = () => {
    document.getElementById(to)?.scrollIntoView();
    document.getElementById(to)?.focus({ preventScroll: true });
  };
  return (
    <li>
      <button type="button" onClick={jump}>
        {children}
      </button>
    </li>
  );
};

export function Evidence({ review }: { review: Review }) {
  const { question, checks, adrs, documents, code, reviews, checkout } = review;
  if (question) return null;
  return (
    <div class="evidence">
      <Section title={t("Checks")}>
        {checks.length > 0 ? (
          <Checks claims={checks} />
        ) : (
          <p class="muted small">{t("No check applies to this stage.")}</p>
        )}
      </Section>
      {adrs.length > 0 && (
        <Section title={t("Related decisions")}>
          <ul class="facts">
            {adrs.map(({ id, title, decision, path }) => (
              <li>
                <span>
                  <a href={linkTo("document", checkout, path)}>
                    {id} {title}
                  </a>
                  <small class="clamp">{decision}</small>
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title={t("On this page")}>
        <ul class="contents">
          {documents.map(({ path }, at) => (
            <Jump to={`document-${at}`}>
              <span>
                <Plain text={nameOf(path)} />
              </span>
            </Jump>
          ))}
          {code.map((diff, at) => (
            <Jump to={`code-${at}`}>
              <span>
                <Plain text={nameOf(diff.path)} />
              </span>
              <Tally {...diff} />
            </Jump>
          ))}
          {reviews.length > 0 && (
            <Jump to="findings">
              <span>{t("The reviewer's findings")}</span>
            </Jump>
          )}
        </ul>
        {code.length === 0 && <p class="muted small">{t("No code has changed.")}</p>}
      </Section>
    </div>
  );
}
