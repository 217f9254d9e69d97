// The front matter in which another tool's rule file says when it applies.
import { orNothing } from "../../../core/errors.ts";
import { splitLines } from "../../../core/text/encoding.ts";
import { splitFrontMatter } from "../../../core/text/front-matter.ts";
import { foldName, oneLine } from "../../../core/text/phrases.ts";
import { withPlainPunctuation } from "../../../core/text/yaml.ts";
import { yamlIn } from "../../../core/text/yaml-document.ts";
import { splitGlobs } from "../sections.ts";

export interface Header {
  /** The numbers of its lines, with the two of `---`. */
  lines: number[];
  globs: string[];
  /** Its own tool loads the file only when asked. In a layer it would always arrive. */
  onRequest: boolean;
  /** It says that it always applies, which some tools do not assume. */
  isAlways: boolean;
  description: string;
}

export const NO_HEADER: Header = { lines: [], globs: [], onRequest: false, isAlways: false, description: "" };

const GLOB_KEYS = ["globs", "paths", "filematchpattern", "applyto"];
const KEYS = [...GLOB_KEYS, "inclusion", "alwaysapply", "description"];

export function headerOf(text: string): Header {
  const block = splitFrontMatter(text);
  const entries = entriesIn(block?.yaml ?? "");
  // Prose between two horizontal rules is no front matter, and must not be dropped as if it were.
  const opensWithKey = /^(?:\s*#.*\n)*\s*[\w-]+[ \t]*:/.test(block?.yaml ?? "");
  const isKnown = KEYS.some((key) => entries.has(key)) || (opensWithKey && /^\s*---/.test(text));
  if (!block || !isKnown) return NO_HEADER;

  const lines = Array.from({ length: block.lastLine - block.firstLine + 2 }, (_, at) => block.firstLine - 1 + at);
  const [inclusion = "", always = "", description = ""] = ["inclusion", "alwaysapply", "description"].map((key) =>
    valuesOf(entries.get(key)).join(" "),
  );
  if (/true/i.test(always) || /always/i.test(inclusion)) return { ...NO_HEADER, lines, isAlways: true, description };
  const named = GLOB_KEYS.flatMap((key) => valuesOf(entries.get(key))).flatMap(splitGlobs);
  const globs = /manual/i.test(inclusion) ? [] : named;
  const onRequest = globs.length === 0 && Boolean(always || inclusion);
  return { lines, globs, onRequest, isAlways: false, description: oneLine(description, 1000) };
}

/** The text of each key. Keys are parsed one by one, so that one which is not valid YAML does not spoil the rest. */
function entriesIn(yaml: string): Map<string, string> {
  const entries = withPlainPunctuation(yaml).split(/\n(?=[\w"'][\w"'-]*[ \t]*:)/);
  return new Map(entries.map((entry) => [foldName(/^\s*["']?([\w-]+)["']?[ \t]*:/.exec(entry)?.[1] ?? ""), entry]));
}

/** What Cursor and Kiro write (`globs: *.ts,*.tsx`) is often not YAML, and is then taken as it stands. */
function valuesOf(entry: string | undefined): string[] {
  if (entry === undefined) return [];
  // YAML would take `!tests/**` for a tag, and drop it without an error.
  const parsed = /[-:[,]\s*!/.test(entry) ? undefined : orNothing(() => yamlIn(entry));
  const values = Object.values(parsed ?? {}).flat();
  const isYaml = parsed instanceof Object && values.every((value) => !(value instanceof Object));
  if (isYaml) return values.flatMap((value) => (value === null ? [] : String(value)));
  const lines = splitLines(entry.slice(entry.indexOf(":") + 1)).map((line) => line.replace(/(?:^|\s)#.*/, "").trim());
  const items = lines.filter(Boolean).map((line) => line.replace(/^-\s+/, ""));
  return items[0]?.startsWith("[") ? [items.join(" ")] : items;
}
