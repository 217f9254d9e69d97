// The ids that an intent's documents define, and what a citation of one stands for.
import { addTo } from "../groups.ts";
import { oneLine } from "../text/phrases.ts";
import { type Line, scanLines } from "../text/scan.ts";
import { compareSteps, type Id, keyOf, leadingId, type Mention } from "./ids.ts";
import { type Opening, ownersOfLines } from "./outline.ts";

export interface Definition extends Id {
  key: string;
  kind: "requirement" | "story";
  /** Set for a quality, or for what must not change. No story or unit delivers it, but a test can still prove it. */
  constraint: boolean;
  title: string;
  path: string;
  line: number;
}

/** These prefixes always mark an id. Any other prefix does once a document numbers its entries with it. */
const UNMISTAKABLE = /^(?:FR|NFR|REQ|US)(?:-|$)/;
const USUAL = { requirement: /^(?:R|FR|NFR|REQ)(?:-|$)/, story: /^(?:S|US|STORY)(?:-|$)/ };
const ALWAYS_A_STORY = /^(?:US|STORY)(?:-|$)/;
/** Prefixes that never mark a requirement: standards, assumptions, questions, criteria and priorities. */
const NEVER = /^(?:ADR|RFC|ISO|UTF|SHA|MD|CVE|CWE|HTTP|TLS|PKCS|[APQV]|AC|OQ)$/;
const ASIDE =
  /^(?:[\d.\s]*)(?:assumptions?|not (?:included|needed)|out of scope|non-goals|(?:open )?questions|risks|threats|gaps|glossary|personas|前提|仮定|対象外|スコープ外|未決|リスク|用語)/i;
const CONSTRAINTS = /must not change|non-?functional|constraints|非機能|制約|変えない|変更しない|変えてはいけない/i;
const LABEL = /^(?:requirement|(?:user )?story|id|要件)[\s:：*]+/i;

function definedBy({ form, texts, line }: Opening) {
  if (line.kind === "code") return undefined;
  const [text = "", ...cells] = texts;
  // A heading may end in its id, as in "Sign-in (FR-1)".
  const [, before, trailing] = (form === "heading" && /^(.*\S)\s*[(（[]([^()（）[\]]+)[)）\]]$/.exec(text)) || [];
  const found = leadingId(text.replace(LABEL, "")) ?? (trailing ? leadingId(trailing) : undefined);
  if (!found) return undefined;
  const words = found.rest.replace(/^[\s*_`\])】」:.—–-]+/, "") || before || cells[0] || "";
  return { id: found.id, words };
}

/** What a document defines, going by its name, so that a team's own stages need not declare anything. */
export function kindDefinedIn(name: string): Definition["kind"] | undefined {
  if (/requirement|要件/i.test(name)) return "requirement";
  return /(?<![a-z])stor(?:y|ies)\b|ストーリー/i.test(name) ? "story" : undefined;
}

/** Whether a document defines requirements, for a team's own method in which none is named after them. */
export const listsRequirements = (lines: readonly Line[]): boolean =>
  ownersOfLines(lines, (opening) => USUAL.requirement.test(definedBy(opening)?.id.family ?? "") || undefined).some(
    Boolean,
  );

export class Catalogue {
  readonly definitions = new Map<string, Definition>();
  private readonly families = new Map<string, Definition[]>();
  /** The definitions below each id, which need not be defined itself. */
  private readonly below = new Map<string, Definition[]>();

  /** Adds a document's definitions, and returns for each line the definition whose passage it is in. */
  read(path: string, lines: readonly Line[], kind: Definition["kind"]): (Definition | undefined)[] {
    const under = (title: RegExp) =>
      ownersOfLines(lines, ({ form, texts }) => (form === "heading" && title.test(texts[0] ?? "")) || undefined);
    const [asides, constraints] = [under(ASIDE), under(CONSTRAINTS)];
    const found = ownersOfLines<Definition>(lines, (opening) => {
      const { number } = opening.line;
      const { id, words = "" } = (!asides[number - 1] && definedBy(opening)) || {};
      if (!id || NEVER.test(id.family) || this.belongsElsewhere(id.family, kind)) return undefined;
      const title = oneLine(words.replace(/\*\*|`/g, ""), 160);
      return {
        ...id,
        key: keyOf(id),
        kind: ALWAYS_A_STORY.test(id.family) ? "story" : kind,
        constraint: id.family.startsWith("NFR") || constraints[number - 1] === true,
        title,
        path,
        line: number,
      };
    });
    const candidates = [...new Set(found)].filter((each) => each !== undefined);
    // A prefix counts only if its numbers start at 1, since `EC2` or `X509` may open a line too.
    const counted = new Set(
      candidates.filter(({ steps }) => /^(?:\d*0)?1$/.test(steps[0] ?? "")).map(({ family }) => family),
    );
    for (const each of candidates) {
      const isId = counted.has(each.family) || USUAL[each.kind].test(each.family) || this.families.has(each.family);
      if (isId && !this.definitions.has(each.key)) this.add(each);
    }
    return found.map((each) => each && this.definitions.get(each.key));
  }

  /** The definitions that a citation stands for, less those that only group others. */
  resolve(mention: Mention): Definition[] {
    const { family, steps, through } = mention;
    if (through) {
      const isWithin = (each: Definition) =>
        compareSteps(steps, each.steps) <= 0 &&
        compareSteps(each.steps.slice(0, through.steps.length), through.steps) <= 0;
      return (this.families.get(family) ?? []).filter((each) => isWithin(each) && this.isLeaf(each));
    }
    const key = keyOf(mention);
    const group = this.below.get(key);
    if (group) return group.filter((each) => this.isLeaf(each));
    // `R2.1` may be the first example under an `R2` whose parts have no ids of their own.
    const own = this.definitions.get(key) ?? this.definitions.get(keyOf({ family, steps: steps.slice(0, -1) }));
    return own && this.isLeaf(own) ? [own] : [];
  }

  /** The ids at the ends of a citation that look like this intent's, but are defined nowhere. */
  danglingIn({ through, ...first }: Mention): Id[] {
    if (!this.families.has(first.family) && !UNMISTAKABLE.test(first.family)) return [];
    // An undefined `S3` is the storage service, and not a story.
    return (through ? [first, through] : [first]).filter((id) => id.written !== "S3" && this.resolve(id).length === 0);
  }

  isLeaf({ key }: Definition): boolean {
    return !this.below.has(key);
  }

  private belongsElsewhere(family: string, kind: Definition["kind"]): boolean {
    if (ALWAYS_A_STORY.test(family)) return false;
    const known = this.families.get(family)?.[0]?.kind;
    return known ? known !== kind : kind === "story" && USUAL.requirement.test(family);
  }

  private add(definition: Definition): void {
    const { key, family, steps } = definition;
    this.definitions.set(key, definition);
    addTo(this.families, family, definition);
    for (let depth = 1; depth < steps.length; depth++)
      addTo(this.below, keyOf({ family, steps: steps.slice(0, depth) }), definition);
  }
}

/** By key, each id that a document defines, with the words of its passage. */
function passagesIn(text: string, kind: Definition["kind"]): Map<string, { id: string; words: string }> {
  const lines = scanLines(text);
  const texts = new Map<Definition, string[]>();
  for (const [index, definition] of new Catalogue().read("", lines, kind).entries())
    if (definition) addTo(texts, definition, lines[index]?.text ?? "");
  return new Map(
    [...texts].map(([{ key, written }, own]) => [
      key,
      { id: written, words: own.join(" ").replace(/\s+/g, " ").trim() },
    ]),
  );
}

/** The ids that were reworded, added or removed between two texts of a document. */
export function idsChanged(before: string, now: string, kind: Definition["kind"]): string[] {
  const [old, current] = [passagesIn(before, kind), passagesIn(now, kind)];
  return [...new Map([...current, ...old])].flatMap(([key, { id }]) =>
    old.get(key)?.words === current.get(key)?.words ? [] : id,
  );
}
