// Which rules reach a session.
import { listFolder } from "../../core/files/read.ts";
import { DEFAULT_SPACE, SPACES } from "../../core/layout.ts";
import { hasContent } from "../../core/text/scan.ts";
import { isUntouched, type LayerText, readEveryLayer } from "../../memory/rules/layers.ts";
import type { HookContext } from "../context.ts";

/** The space of the session's intent, or else the project's only space, or else the default space. */
export function spaceOf({ root, session }: HookContext): string {
  const [only, another] = session.intent ? [] : listFolder(root, SPACES).filter((entry) => !entry.isFile());
  return session.intent?.space ?? (only && !another ? only.name : DEFAULT_SPACE);
}

export const layersOf = (context: HookContext): LayerText[] => readEveryLayer(context.root, spaceOf(context));

/** Whether it holds a rule of the team's own. */
export const isWritten = (layer: LayerText): boolean => !isUntouched(layer) && hasContent(layer.text);

/** A broken config must not switch the rules off, so it is ignored here. `doctor` reports it. */
export async function reachesOutsideWorkflows(root: string): Promise<boolean> {
  const { loadConfig } = await import("../../core/files/config.ts");
  return (await loadConfig(root).catch(() => undefined))?.rules.outside_workflows ?? true;
}
