import { useState } from "preact/hooks";
import type { Decisions, Lessons, Proposal, ProposalAnswer, Sessions, Week } from "../../model/views.ts";
import { mayDecide, useLive } from "../api.ts";
import { linkTo } from "../links.ts";
import { Alert, Bar, Empty, Loaded, nameOf, Pill, Plain, SearchBox, Section } from "../parts/basics.tsx";
import { ReadOnly, useDeciding } from "../parts/deciding.tsx";
import { DiffCard } from "../parts/diff.tsx";
import { DocumentCard } from "../parts/document.tsx";
import { ago, dateOf, t, term } from "../words.ts";

const NEWEST = 12;

const linkToDocument = (path: string) => linkTo("document", "here", path);

export const MemoryView = () => (
  <div class="page">
    <div class="page-head">
      <h1>{t("Memory")}</h1>
      <p>{t("What this project has decided, knows and has learned.")}</p>
    </div>
    <Loaded live={useLive("lessons")}>
      {(lessons) => (
        <>
          {lessons.proposals.length > 0 && (
            <Section title={t("Proposed rules")} aside={t("From failures that keep coming back")}>
              {lessons.proposals.map((proposal) => (
                <ProposalCard key={proposal.id} proposal={proposal} />
              ))}
            </Section>
          )}
          <Section title={t("Health")}>
            <Health lessons={lessons} />
          </Section>
        </>
      )}
    </Loaded>
    <div class="halves">
      <Section title={t("Decisions")}>
        <Loaded live={useLive("decisions")}>{(decisions) => <Records {...decisions} />}</Loaded>
      </Section>
      <div>
        <Section title={t("Knowledge")}>
          <KnowledgeSearch />
        </Section>
        <Section title={t("Sessions")}>
          <Loaded live={useLive("sessions")}>{(sessions) => <Peers {...sessions} />}</Loaded>
        </Section>
      </div>
    </div>
  </div>
);

export const DocumentView = ({ checkout, path }: { checkout: string; path: string }) => (
  <div class="page narrow">
    <div class="page-head">
      <h1>
        <Plain text={nameOf(path)} />
      </h1>
    </div>
    <Section title={t("Documents")}>
      <Loaded live={useLive("document", { checkout, path })}>{(doc) => <DocumentCard doc={doc} />}</Loaded>
    </Section>
  </div>
);

function Records({ adrs }: Decisions) {
  const [showsAll, setShowsAll] = useState(false);
  if (adrs.length === 0) return <Empty>{t("No decision records. Start one with aidlc adr new.")}</Empty>;
  const linkOf = ({ id, path }: Decisions["adrs"][number]) => (
    <>
      {" "}
      <a href={linkToDocument(path)}>{id}</a>
    </>
  );
  return (
    <>
      <ul class="card rows">
        {adrs
          .slice(0, showsAll ? undefined : NEWEST)
          .map(({ id, title, path, decision, status, live, supersededBy }) => {
            const successor = adrs.find((other) => other.path === supersededBy);
            const replaced = adrs.filter((other) => other.supersededBy === path);
            return (
              <li class="row">
                <span class="grow">
                  <a class={live ? "title" : "title muted"} href={linkToDocument(path)}>
                    {id} <Plain text={title} />
                  </a>
                  {live && <small class="clamp">{decision}</small>}
                  {replaced.length > 0 && (
                    <small>
                      {t("Supersedes")}
                      {replaced.map(linkOf)}
                    </small>
                  )}
                  {successor && (
                    <small>
                      {t("Superseded by")}
                      {linkOf(successor)}
                    </small>
                  )}
                </span>
                <Pill state={successor ? "superseded" : status} />
              </li>
            );
          })}
      </ul>
      {!showsAll && adrs.length > NEWEST && (
        <p>
          <button type="button" onClick={() => setShowsAll(true)}>
            {t("Show all {n}", { n: adrs.length })}
          </button>
        </p>
      )}
    </>
  );
}

function KnowledgeSearch() {
  const [search, setSearch] = useState("");
  return (
    <>
      <SearchBox label={t("Search the knowledge")} value={search} onSearch={setSearch} />
      {search.trim() && <Found search={search} />}
    </>
  );
}

const Found = ({ search }: { search: string }) => (
  <Loaded live={useLive("knowledge", { search })}>
    {({ results }) =>
      results.length === 0 ? (
        <Empty>{t("Nothing matches.")}</Empty>
      ) : (
        <ul class="card rows">
          {results.map(({ path, heading, excerpt }) => (
            <li>
              <a class="row" href={linkToDocument(path)}>
                <span class="grow">
                  <Plain text={heading || nameOf(path)} />
                  <small class="clamp">{excerpt}</small>
                  <small class="path">
                    <Plain text={nameOf(path)} />
                  </small>
                </span>
              </a>
            </li>
          ))}
        </ul>
      )
    }
  </Loaded>
);

function Peers({ sessions, collisions }: Sessions) {
  if (sessions.length === 0) return <Empty>{t("No agent session has been active lately.")}</Empty>;
  return (
    <ul class="card rows">
      {sessions.map(({ id, at, purpose, where, ended }) => {
        const others = collisions
          .filter((pair) => pair.includes(id))
          .flatMap((pair) => pair.filter((other) => other !== id));
        return (
          <li class="row">
            <span class="grow">
              <span class="clamp">
                <Plain text={purpose ?? t("No purpose declared")} />
              </span>
              <small>{[id, where, ago(at), ended && t("ended")].filter(Boolean).join(" · ")}</small>
              {others.length > 0 && (
                <small class="warning">
                  {t("May be on the same job as {sessions}", { sessions: others.join(", ") })}
                </small>
              )}
            </span>
          </li>
        );
      })}
    </ul>
  );
}

const HEIGHT = 96;
const TOP = 18;

function Health({ lessons: { health, weeks, categories } }: { lessons: Lessons }) {
  if (health.score === null) return <Empty>{t("No score yet. The journal fills as stages and skills run.")}</Empty>;
  const deductions = health.deductions.filter(({ points }) => points > 0);
  return (
    <div class="figures">
      <div class="card padded">
        <h3>{t("Score")}</h3>
        <p class="score">
          <b>{Math.round(health.score)}</b> <span class="muted">/ 100</span> <Pill state={health.band ?? ""} />
        </p>
        <ul class="ledger">
          {deductions.map(({ name, points }) => (
            <li>
              <span class="grow">{term(name)}</span>−{points}
            </li>
          ))}
        </ul>
      </div>
      <Columns
        title={t("Score by week")}
        weeks={weeks}
        figureOf={({ score }) => (score === null ? undefined : Math.round(score))}
        most={100}
        tone="busy"
      />
      <div class="card padded">
        <h3>{t("Failures by kind")}</h3>
        <ul class="ledger">
          {categories.map(({ name, count }) => (
            <li>
              <span class="grow">{term(name)}</span>
              <span class="progress">
                <Bar share={count / (categories[0]?.count ?? 1)} tone="waits" />
                {count}
              </span>
            </li>
          ))}
          {categories.length === 0 && <li>{t("None in twelve weeks")}</li>}
        </ul>
      </div>
      <Columns
        title={t("Failures by week")}
        weeks={weeks}
        figureOf={({ runs, failures }) => (runs + failures > 0 ? failures : undefined)}
        most={Math.max(1, ...weeks.map(({ failures }) => failures))}
        tone="waits"
      />
    </div>
  );
}

interface ColumnsProps {
  title: string;
  weeks: Week[];
  /** Undefined for a week with no work. */
  figureOf(week: Week): number | undefined;
  most: number;
  tone: string;
}

function Columns({ title, weeks, figureOf, most, tone }: ColumnsProps) {
  const dayOf = ({ start }: Week) => dateOf(start, { month: "short", day: "numeric", timeZone: "UTC" });
  const across = (at: number) => `${(100 * at) / weeks.length}%`;
  const spoken = weeks.flatMap((week) => (figureOf(week) === undefined ? [] : `${dayOf(week)}: ${figureOf(week)}`));
  return (
    <div class="card padded">
      <h3>{title}</h3>
      <svg
        class={`chart ${tone}`}
        width="100%"
        height={TOP + HEIGHT + 22}
        role="img"
        aria-label={[title, ...spoken].join(", ")}
      >
        {weeks.map((week, at) => {
          const value = figureOf(week);
          const height = (HEIGHT * (value ?? 0)) / most;
          return (
            <g>
              <rect x={across(at + 0.22)} y={TOP + HEIGHT - height} width={across(0.56)} height={height} rx="3" />
              <text x={across(at + 0.5)} y={TOP + HEIGHT - height - 5}>
                {value}
              </text>
              {at % 3 === 1 && (
                <text x={across(at + 0.5)} y={TOP + HEIGHT + 17}>
                  {dayOf(week)}
                </text>
              )}
            </g>
          );
        })}
        <line x2="100%" y1={TOP + HEIGHT} y2={TOP + HEIGHT} />
      </svg>
    </div>
  );
}

function ProposalCard({ proposal: { id, seen, rule, failure, frequency, diff } }: { proposal: Proposal }) {
  const { busy, problem, send } = useDeciding("proposal");
  const [wording, setWording] = useState<string>();
  const choose = async (choice: ProposalAnswer["choice"]) => {
    if (await send({ id, seen, choice, rule: wording } satisfies ProposalAnswer)) setWording(undefined);
  };
  return (
    <article class="card padded proposal">
      <h3>
        <Plain text={failure} /> <span class="pill waits">{t("{n} time|{n} times", { n: frequency })}</span>
      </h3>
      <DiffCard diff={diff} />
      {wording !== undefined && (
        <textarea
          ref={focusOnce}
          rows={3}
          aria-label={t("The rule, in your words")}
          value={wording}
          onInput={(event) => setWording(event.currentTarget.value)}
        />
      )}
      <Alert problem={problem} />
      {!mayDecide() ? (
        <ReadOnly />
      ) : wording === undefined ? (
        <div class="actions">
          <button type="button" disabled={busy} onClick={() => choose("decline")}>
            {t("Reject")}
          </button>
          <button type="button" disabled={busy} onClick={() => setWording(rule)}>
            {t("Edit")}
          </button>
          <button type="button" class="primary" disabled={busy} onClick={() => choose("approve")}>
            {t("Approve")}
          </button>
        </div>
      ) : (
        <div class="actions">
          <button type="button" onClick={() => setWording(undefined)}>
            {t("Cancel")}
          </button>
          <button type="button" class="primary" disabled={busy} onClick={() => choose("edit")}>
            {t("Use this wording")}
          </button>
        </div>
      )}
    </article>
  );
}

const focusOnce = (field: HTMLTextAreaElement | null) => field?.focus();
