import { byCodeUnit, plural, printable } from "../../../../core/text/phrases.ts";
import { usageIn } from "../../../../knowledge/usage.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";
import { catalogueFor } from "./shelf.ts";

const MOST_ROWS = 30;

/** A file counts once for each intent, since a model that has read it need not open it again at the next stage. */
export async function stats(invocation: Invocation): Promise<Report> {
  const { root, space, entries } = await catalogueFor(invocation);
  const intents = usageIn(root, space);
  const counts = new Map<string, { path: string; offered: number; opened: number }>();
  for (const { offered, opened } of intents) {
    for (const path of offered) {
      const count = counts.get(path) ?? { path, offered: 0, opened: 0 };
      counts.set(path, { path, offered: count.offered + 1, opened: count.opened + Number(opened.has(path)) });
    }
  }
  const files = [...counts.values()].sort(
    (a, b) => b.offered - a.offered || b.opened - a.opened || byCodeUnit(a.path, b.path),
  );
  const sum = (use: "offered" | "opened") => files.reduce((total, file) => total + file[use], 0);
  const [offered, opened] = [sum("offered"), sum("opened")];
  const neverOffered = entries.filter(({ origin, path }) => origin !== "shipped" && !counts.has(path)).length;

  const rows = files.slice(0, MOST_ROWS).map((file) => [`${file.offered}`, `${file.opened}`, file.path]);
  const lines = [
    `Over ${plural(intents.length, "intent")} in this checkout: ${offered} offered, ${opened} opened (${Math.round((100 * opened) / offered)}%).`,
    table([["OFFERED", "OPENED", "FILE"], ...rows]),
    ...(files.length > MOST_ROWS ? [`${files.length - MOST_ROWS} more files; --json lists them all.`] : []),
    `Never offered: ${neverOffered} of the team's files. "Opened" is what the hooks saw, and does not prove that it was read.`,
  ];
  return {
    json: { space, intents: intents.length, offered, opened, never_offered: neverOffered, files },
    text:
      offered > 0
        ? printable(lines.join("\n"))
        : "No knowledge has been offered in this checkout yet. Each stage records its offer.",
  };
}
