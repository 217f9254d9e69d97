import type { IntentPage, StageRow, StageWork } from "../../model/views.ts";
import { Bar, Empty, Mark, nameOf, Plain, toneOf } from "../parts/basics.tsx";
import { Checks } from "../parts/checks.tsx";
import { DocumentCard } from "../parts/document.tsx";
import { Graph } from "../parts/graph.tsx";
import { t, term } from "../words.ts";

interface BoardProps {
  intent: IntentPage;
  chosen?: StageRow;
  /** Without it, each stage is a link to its place further down. */
  onChoose?(slug: string): void;
}

export function Board({ intent: { stages, graph }, chosen, onChoose }: BoardProps) {
  const phases = [...new Set(stages.map(({ phase }) => phase))];
  return (
    <>
      <div class="board">
        {phases.map((phase) => {
          const own = stages.filter((stage) => stage.phase === phase);
          const [done, total] = [
            own.filter(({ state }) => state === "done").length,
            own.filter(({ state }) => state !== "skipped").length,
          ];
          return (
            <div class="phase">
              <h3>
                {term(phase)}{" "}
                <span class="muted">
                  {done}/{total}
                </span>
              </h3>
              <Bar share={done / total} tone={done === total ? "good" : "busy"} />
              <ol>
                {own.map((stage) => (
                  <li>
                    <Tile stage={stage} chosen={chosen} onChoose={onChoose} />
                  </li>
                ))}
              </ol>
            </div>
          );
        })}
      </div>
      {graph.edges.length > 0 && (
        <details class="fold">
          <summary>{t("What is built on what")}</summary>
          <div class="card padded">
            <Graph drawing={graph} id="stage-arrow" />
          </div>
        </details>
      )}
    </>
  );
}

function Tile({ stage, chosen, onChoose }: { stage: StageRow } & Omit<BoardProps, "intent">) {
  const { slug, state, gate, deferred, attempt, units } = stage;
  const isQuiet = state === "done" || state === "pending";
  const remarks = [
    !isQuiet && (units && state === "running" ? t("{done} of {total} units", units) : term(state)),
    deferred && t("gate deferred"),
    attempt > 1 && t("attempt {n}", { n: attempt }),
  ].filter(Boolean);
  const look = `tile ${toneOf(state)}`;
  const inner = (
    <>
      <Mark state={state} />
      <span class="grow">
        {slug}
        {isQuiet && <span class="spoken"> {term(state)}</span>}
        {remarks.length > 0 && <small>{remarks.join(" · ")}</small>}
      </span>
      {gate && <span class="gate-sign" role="img" aria-label={t("Ends in a gate")} title={t("Ends in a gate")} />}
    </>
  );
  if (onChoose)
    return (
      <button type="button" class={look} aria-pressed={slug === chosen?.slug} onClick={() => onChoose(slug)}>
        {inner}
      </button>
    );
  return isWorthShowing(stage) ? (
    <a class={look} href={`#stage-${slug}`}>
      {inner}
    </a>
  ) : (
    <span class={look}>{inner}</span>
  );
}

export const isWorthShowing = ({ attempt, state }: StageRow): boolean => attempt > 0 || state !== "pending";

export const StageDetail = ({ stage: { requires, changed, reason }, work }: { stage: StageRow; work: StageWork }) => (
  <>
    {requires.length > 0 && <p class="muted small">{t("Built on {stages}.", { stages: requires.join(", ") })}</p>}
    {changed.length > 0 && (
      <p class="notice bad">{t("Changed since it was approved: {files}", { files: changed.map(nameOf).join(", ") })}</p>
    )}
    {reason && (
      <p class="notice verbatim">
        <Plain text={reason} />
      </p>
    )}
    {work.checks.length > 0 && (
      <div class="card padded">
        <Checks claims={work.checks} />
      </div>
    )}
    {work.documents.map((doc) => (
      <DocumentCard key={doc.path} doc={doc} />
    ))}
    {work.documents.length === 0 && !reason && <Empty>{t("This stage has written nothing.")}</Empty>}
  </>
);
