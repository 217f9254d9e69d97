// Which records a record replaces as a whole. One that it replaces in part stays in force.
import { filesLinkedIn, linkTarget } from "../../core/text/links.ts";
import { plain, withoutStruck } from "./markup.ts";
import type { Outline } from "./outline.ts";
import { IN_PART } from "./status.ts";

const REFERENCE = String.raw`(?:\[[^\]]*\]\([^)]*\)|\[?(?:ADR[-_ ]?)?#?\d{1,8}(?![\d.]\d|-\d)(?:-[a-z][\w.-]*)?\]?)`;
const REFERENCES = `(${REFERENCE}(?:(?: ?\\([^)]*\\))?(?:[,、&と ]|and|und)+${REFERENCE})*)`;
const VERB = "(?:super[sc]edes|replaces|obsoletes|ersetzt|remplace|reemplaza a|sustituye a|substitui|заменяет|取代)";
const MAY_SUPERSEDE = new RegExp(`${VERB}|を(?:置き換|置換|廃止)`, "i");
const VERB_FIRST = new RegExp(`(^.*?)${VERB}[\\s:|]+(?:the )?${REFERENCES}(.*)`, "i");
const VERB_LAST = new RegExp(
  `(^.*?)${REFERENCES}\\s*(?:[(（][^)）]*[)）])?\\s*を(?:置き換え|置換|廃止)(?:る|する|ます|た|$|[。)）])()`,
  "i",
);

/** What may stand before the verb in running text, where another record could be its subject. */
const ABOUT_ITSELF = /^\W*$|(?:\bthis(?: (?:adr|decision|record))?|\bit|本 ?ADR ?は、?|この決定は、?)\s*$/i;
const HEDGED = /\b(?:not|never|would|will|may|if|once|when)\b[^.]*$/i;
const NARROWED = /^\s*(?:['’]s|§|sections?\b|for\b|on\b|only\b|regarding\b|where\b|\((?:§|section|only))/i;

/** Project paths, and numbers without their leading zeros. */
export function supersededIn(path: string, { fields, rows }: Outline): string[] {
  const declared = (fields.get("supersedes") ?? fields.get("replaces"))?.split("\n") ?? [];
  const lines = [
    ...declared.map((value) => ({ text: `supersedes ${value.replace(/^[^[]*\//, "")}`, part: "head" })),
    ...rows.flatMap((row, index) => {
      if (!MAY_SUPERSEDE.test(row.text)) return [];
      const heading = /^super[sc]edes$/i.test(row.text) && rows.slice(index + 1, index + 3).find(({ text }) => text);
      return heading ? { ...row, text: `supersedes ${heading.text.replace(/^[-*] /, "")}` } : row;
    }),
  ];
  return lines.flatMap(({ text, part }) => {
    if (!/\d|\]\(/.test(text)) return [];
    const line = withoutStruck(text).replace(/\*\*|`/g, "");
    const [, before = "", references, after = ""] = VERB_FIRST.exec(line) ?? VERB_LAST.exec(line) ?? [];
    if (!references || IN_PART.test(line) || HEDGED.test(before) || NARROWED.test(after)) return [];
    const isHead = part === "head" || part === "status";
    // In running text a bare number counts things: "this replaces 3 services".
    if (!isHead && !(ABOUT_ITSELF.test(before) && /adr|\]\(|\b0\d/i.test(references))) return [];
    return [...references.matchAll(new RegExp(`${REFERENCE}(?: ?\\([^)]*\\))?`, "gi"))].flatMap(([reference]) => {
      const [link] = filesLinkedIn(reference);
      if (link) return linkTarget(path, link);
      return /^\D{0,6}?0*(\d+)/.exec(plain(reference))?.[1] ?? [];
    });
  });
}
