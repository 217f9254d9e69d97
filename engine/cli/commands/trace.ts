import { posix } from "node:path";
import { WorkflowError } from "../../../core/errors.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { suggest } from "../../../core/text/nearest.ts";
import { listSome, oneLine, printable } from "../../../core/text/phrases.ts";
import { LAYERS, type Link } from "../../../core/trace/graph.ts";
import { keyOf, mentionsIn } from "../../../core/trace/ids.ts";
import type { Gap, Trace, Traced } from "../../../core/trace/trace.ts";
import { onlyOf } from "../../conductor/standing.ts";
import { intentAtHand } from "../../records/at-hand.ts";
import { table } from "../../terminal/table.ts";
import { traceOf } from "../../trace/trace.ts";
import { describeCoverage, describeGaps, describeWithoutIds, shortPath } from "../../trace/wording.ts";
import type { Invocation, Report } from "../command.ts";

const MOST_ROWS = 100;

export async function trace({ cwd, words: [wanted], text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const record = onlyOf([intentAtHand(root, text("intent")) ?? []].flat(), "trace");
  const whole = await traceOf(record);
  const shown = wanted === undefined ? whole : narrowed(whole, wanted, record.ref.id);
  const body =
    wanted === undefined
      ? [overview(whole), describeCoverage(whole), ...describeWithoutIds(whole.without_ids, "en")]
      : [...shown.requirements, ...shown.stories].slice(0, MOST_ROWS).map(chain);
  return {
    json: { intent: record.ref.id, ...shown },
    text: printable([record.ref.id, ...body, ...gapLines(shown.gaps)].filter(Boolean).join("\n")),
  };
}

const keyNamed = (written: string) =>
  mentionsIn(written.toUpperCase().replace(/(?<=\d)[A-Z]$/, (letter) => letter.toLowerCase())).map(keyOf)[0];

/** To one id and those below it, or to what a story or a unit is for. */
function narrowed(whole: Trace, wanted: string, intent: string): Trace {
  const key = keyNamed(wanted);
  const isWanted = (id: string) => key !== undefined && `${keyNamed(id)}.`.startsWith(`${key}.`);
  const isAbout = ({ id, stories, units }: Traced) =>
    isWanted(id) ||
    stories.some(({ label }) => isWanted(label)) ||
    units.some(({ unit }) => unit === wanted.toLowerCase());
  const [requirements, stories] = [whole.requirements.filter(isAbout), whole.stories.filter(isAbout)];
  const ids = new Set(requirements.map(({ id }) => id));
  const gaps = whole.gaps.filter(({ id }) => ids.has(id) || isWanted(id));
  if (requirements.length + stories.length + gaps.length > 0) return { ...whole, requirements, stories, gaps };

  const known = [...whole.requirements, ...whole.stories].map(({ id }) => id);
  throw new WorkflowError({
    code: "NOT_FOUND",
    message: `${intent} has no requirement, story or unit "${oneLine(wanted, 80)}".`,
    fix:
      known.length > 0
        ? suggest(wanted, known)
        : "Its documents define no ids. Begin each requirement with one, such as R1.",
  });
}

function overview({ requirements, coverage }: Trace): string {
  if (requirements.length === 0) return "";
  const layers = LAYERS.filter((layer) => coverage[layer] !== undefined);
  const cell = (links: Link[], byFile: boolean) =>
    listSome([...new Set(links.map(({ label, path }) => oneLine(byFile ? posix.basename(path) : label, 40)))], 2) ||
    "-";
  const rows = requirements
    .slice(0, MOST_ROWS)
    .map((each) => [each.id, ...layers.map((layer) => cell(each[layer], layer === "tests")), oneLine(each.title, 50)]);
  const rest = requirements.length - MOST_ROWS;
  return (
    table([["id", ...layers, "requirement"], ...rows], "  ") +
    (rest > 0 ? `\n  … and ${rest} more; name an id, or use --json.` : "")
  );
}

const ROW_NAMES = { stories: "story", design: "design", units: "unit", tests: "test" };

function chain(traced: Traced): string {
  const rows = LAYERS.flatMap((layer) =>
    traced[layer].slice(0, MOST_ROWS).map(({ path, line, label, via }) => {
      const what = [!path.endsWith(label) && label, via && `(through ${via})`].filter(Boolean).join(" ");
      return [ROW_NAMES[layer], `${shortPath(path)}:${line}`, what];
    }),
  );
  return `${traced.id} ${traced.title}\n${table([["defined", `${shortPath(traced.path)}:${traced.line}`], ...rows], "  ")}`;
}

function gapLines(gaps: Gap[]): string[] {
  const described = (accepted: boolean) =>
    describeGaps(
      gaps.filter((gap) => Boolean(gap.accepted) === accepted),
      "en",
      MOST_ROWS,
    );
  return [...described(false).map((line) => `! ${line}`), ...described(true).map((line) => `Accepted. ${line}`)];
}
