import { groupBy } from "../../../../core/groups.ts";
import { PHASES } from "../../../../core/model/graph.ts";
import { plural, printable } from "../../../../core/text/phrases.ts";
import { lintKnowledge } from "../../../../knowledge/lint.ts";
import { loadMethod } from "../../../../protocols/load.ts";
import type { Invocation, Report } from "../../command.ts";
import { catalogueFor } from "./shelf.ts";

const MOST_OF_A_KIND = 25;

export async function lint(invocation: Invocation): Promise<Report> {
  const catalogue = await catalogueFor(invocation);
  const { agents, stages } = loadMethod(catalogue.root, catalogue.space);
  const findings = lintKnowledge(catalogue, { agents: [...agents.keys()], stages: [...stages.keys(), ...PHASES] });
  const faults = findings.filter(({ advice }) => !advice).length;

  const lines = [...groupBy(findings, ({ code }) => code)].flatMap(([code, kind]) => {
    const rest = kind.length - MOST_OF_A_KIND;
    return [
      ...kind.slice(0, MOST_OF_A_KIND).map(({ message, fix }) => `${message} (${code})\n  ${fix}`),
      ...(rest > 0 ? [`${rest} more of ${code}; --json lists them all.`] : []),
    ];
  });
  const checked = catalogue.entries.filter(({ origin }) => origin !== "shipped").length;
  const total = `${plural(checked, "file")} read: ${plural(faults, "problem")}, ${plural(findings.length - faults, "suggestion")}.`;
  return { json: { ok: faults === 0, findings }, text: printable([...lines, total].join("\n")), failed: faults > 0 };
}
