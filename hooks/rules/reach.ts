// Which rules reach a session.
import { listFolder } from "../../core/files/read.ts";
import { DEFAULT_SPACE, SPACES } from "../../core/layout.ts";
import { type LayerText, readEveryLayer } from "../../memory/rules/own.ts";
import type { HookContext } from "../context.ts";

/** That of the session's intent, else the only one, else the default one. */
export function spaceOf({ root, session }: HookContext): string {
  const [only, another] = session.intent ? [] : listFolder(root, SPACES).filter((entry) => !entry.isFile());
  return session.intent?.space ?? (only && !another ? only.name : DEFAULT_SPACE);
}

export const layersOf = (context: HookContext): LayerText[] => readEveryLayer(context.root, spaceOf(context));

/** A slip in the config is `doctor`'s to report, and must not switch the rules off. */
export async function reachesOutsideWorkflows(root: string): Promise<boolean> {
  const { loadConfig } = await import("../../core/files/config.ts");
  return (await loadConfig(root).catch(() => undefined))?.rules.outside_workflows ?? true;
}
