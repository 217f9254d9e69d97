// After a tool call: notes that a decision record was opened, or adds one that was written to the catalogue.
import { resolve } from "node:path";
import { projectPath } from "../../core/files/paths.ts";
import type { HookEvent } from "../../core/model/hook.ts";
import { isDecisionPath } from "../../memory/decisions/folders.ts";
import { noticeKey, readWatchlist } from "../../memory/decisions/watchlist.ts";
import { markNoticed } from "../../memory/sessions/session.ts";
import { changeSession, type HookContext } from "../context.ts";
import { keyIn, noticedIn } from "../notices.ts";
import { effectsOf } from "../shell-effects.ts";

/** The first line of `aidlc adr show`, and the path in its JSON. */
const SHOWN = /^Record: (.+)$|^\{"path":"([^"]+)"/gm;

const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

export async function afterTool(context: HookContext, event: HookEvent<"after-tool">): Promise<void> {
  const { root } = context;
  const paths = filesOf(root, event).flatMap((path) => projectPath(root, path, event.cwd) || []);
  const folders = paths.length > 0 ? (readWatchlist(root)?.folders ?? []) : [];
  const records = paths.filter((path) => isDecisionPath(path) || folders.some(([folder]) => folder === folderOf(path)));
  const [first] = records;
  if (first === undefined) return;
  if (event.tool.kind === "edit") {
    await (await import("../../memory/decisions/catalogue.ts")).loadCatalogue(root, {
      also: folderOf(first),
      depth: "summary",
    });
    return;
  }

  const { noteActivity } = await import("../../memory/decisions/activity.ts");
  noteActivity(
    root,
    records.map((path) => ({ session: context.sessionId, kind: "opened", path })),
  );
  const keys = records
    .map((path) => noticeKey(path, "opened"))
    .filter((key) => !noticedIn(context, event).includes(key));
  if (keys.length > 0)
    changeSession(context, (session) => markNoticed(session, ...keys.map((key) => keyIn(event, key))));
}

function filesOf(root: string, { tool, output, cwd }: HookEvent<"after-tool">): string[] {
  if (tool.kind !== "shell") return "path" in tool ? [tool.path] : [];
  const { aidlcCalls, printed } = effectsOf(tool.command, cwd);
  const shows = aidlcCalls.some(({ args }) => args[0] === "adr" && args[1] === "show");
  const shown = shows ? [...output.matchAll(SHOWN)] : [];
  return [
    ...shown.map(([, inText, inJson = ""]) => resolve(root, inText ?? inJson)),
    ...printed.filter((path) => /\.\w+$/.test(path)),
  ];
}
