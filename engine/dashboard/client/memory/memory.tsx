import { useState } from "preact/hooks";
import type { Decisions, Sessions } from "../../model/views.ts";
import { useLive } from "../api.ts";
import { linkTo } from "../links.ts";
import { Empty, Loaded, nameOf, Pill, Plain, Section } from "../parts/basics.tsx";
import { DocumentCard } from "../parts/document.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { ago, t } from "../words.ts";
import { Health } from "./health.tsx";
import { ProposalCard } from "./proposals.tsx";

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
