import { useState } from "preact/hooks";
import { decide, type ShownError } from "../api.ts";
import { t } from "../words.ts";

/** `send` says whether the decision was recorded. */
export function useDeciding(route: Parameters<typeof decide>[0]) {
  const [{ busy, problem }, setState] = useState<{ busy?: boolean; problem?: ShownError }>({});
  async function send(body: object): Promise<boolean> {
    setState({ busy: true });
    const refused = await decide(route, body);
    setState({ problem: refused });
    return !refused;
  }
  return { busy, problem, send };
}

export const ReadOnly = () => (
  <p class="muted small">
    {t(
      "This page can only read. To decide here, run aidlc view in your own terminal and open the link that it prints.",
    )}
  </p>
);
