import { useState } from "preact/hooks";
import { decide, type Trouble } from "../api.ts";
import { t } from "../words.ts";

/** `send` says whether the decision was recorded. */
export function useDeciding(route: Parameters<typeof decide>[0]) {
  const [{ busy, trouble }, setState] = useState<{ busy?: boolean; trouble?: Trouble }>({});
  async function send(body: object): Promise<boolean> {
    setState({ busy: true });
    const refused = await decide(route, body);
    setState({ trouble: refused });
    return !refused;
  }
  return { busy, trouble, send };
}

export const ReadOnly = () => (
  <p class="muted small">
    {t(
      "This page can only read. To decide here, run aidlc view in your own terminal and open the link that it prints.",
    )}
  </p>
);
