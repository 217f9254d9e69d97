import { WorkflowError } from "../../core/errors.ts";
import { suggest } from "../../core/text/nearest.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { keyOf, mentionsIn } from "../../core/trace/ids.ts";
import type { Trace, Traced } from "../../core/trace/trace.ts";

const keyNamed = (written: string) =>
  mentionsIn(written.toUpperCase().replace(/(?<=\d)[A-Z]$/, (letter) => letter.toLowerCase())).map(keyOf)[0];

/** Keeps one id and those below it, or the requirements that a story or a unit serves. */
export function narrowed(whole: Trace, wanted: string, intent: string): Trace {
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
