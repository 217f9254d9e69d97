// The parts of an intent that the dashboard and the export share.
import type { ComponentChildren } from "preact";
import type { IntentPage, TraceTable } from "../../model/views.ts";
import { Alert, headlineOf, Mark, Pill, Plain, Scroller, Section, WholeRequest } from "../parts/basics.tsx";
import { Graph } from "../parts/graph.tsx";
import { t, term } from "../words.ts";

export const IntentHead = ({ intent, children }: { intent: IntentPage; children?: ComponentChildren }) => (
  <>
    <div class="page-head with-actions">
      <div class="grow">
        <h1>
          <Plain text={headlineOf(intent.request)} />
        </h1>
        <p class="small">
          <Pill state={intent.state} />{" "}
          {[
            intent.scope,
            t("{done} of {total} stages", { done: intent.done, total: intent.total }),
            intent.id,
            intent.worktree,
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
        <WholeRequest request={intent.request} />
      </div>
      {children}
    </div>
    <Alert trouble={intent.problem} />
  </>
);

export const UnitsAndTrace = ({ intent: { units, trace } }: { intent: IntentPage }) => (
  <>
    {units && (
      <Section title={t("Units of work")}>
        <div class="card padded">
          <Graph drawing={units} id="unit-arrow" />
        </div>
      </Section>
    )}
    {trace && <Trace trace={trace} />}
  </>
);

function Trace({ trace: { columns, rows, gaps, strays, notes } }: { trace: TraceTable }) {
  return (
    <Section title={t("Requirement trace")} aside={gaps > 0 ? t("{n} gap|{n} gaps", { n: gaps }) : t("No gaps")}>
      {strays.length > 0 && (
        <ul class="notice waits facts">
          {strays.map((text) => (
            <li>
              <Mark state="stale" />
              <span>{text}</span>
            </li>
          ))}
        </ul>
      )}
      <div class="card">
        <Scroller>
          <table class="grid trace">
            <thead>
              <tr>
                <th>{t("Requirement")}</th>
                {columns.map((column) => (
                  <th>{term(column)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map(({ id, text, cells }) => (
                <tr>
                  <th scope="row">
                    <b>{id}</b> <Plain text={text} />
                  </th>
                  {cells.map(({ links, gap }) => (
                    <td>
                      {links.map((item) => (
                        <span class="item">
                          <Plain text={item} />
                        </span>
                      ))}
                      {gap && (
                        <span class={gap === "open" ? "pill bad" : "pill"}>
                          {t(gap === "open" ? "Gap" : "Gap, accepted")}
                        </span>
                      )}
                      {!gap && links.length === 0 && <span class="muted">–</span>}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      </div>
      {notes.map((note) => (
        <p class="muted small">{note}</p>
      ))}
    </Section>
  );
}
