import { useState } from "preact/hooks";
import type { Proposal, ProposalAnswer } from "../../model/views.ts";
import { mayDecide } from "../api.ts";
import { Alert, Plain } from "../parts/basics.tsx";
import { ReadOnly, useDeciding } from "../parts/deciding.tsx";
import { DiffCard } from "../parts/diff.tsx";
import { t } from "../words.ts";

export function ProposalCard({ proposal: { id, seen, rule, failure, frequency, diff } }: { proposal: Proposal }) {
  const { busy, trouble, send } = useDeciding("proposal");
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
      <Alert trouble={trouble} />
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
