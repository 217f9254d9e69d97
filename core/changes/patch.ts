// Reads git's patch format.
import { groupBy } from "../groups.ts";

export interface PatchLine {
  sign: "+" | "-" | " ";
  text: string;
  /** The line's number in the new file. A removed line has the number of the line that follows it. */
  number: number;
}

export interface FilePatch {
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
  hunks: PatchLine[][];
  /** What changed other than lines: that the file exists, its mode, its binary content, its line ends. */
  marks: { sign: "+" | "-"; text: string }[];
  /** The mode of a new file. It is not among the marks, because the digests that 0.1.0 logged leave it out. */
  mode?: string;
  /** How many changes from before the intent are gone without their text having been kept. */
  lost?: number;
  /** Set if the patch undoes changes from before the intent, so that some hunks have no position in the file. */
  takesBack?: true;
  /** Content that only checks read. It is in no digest, so an approval does not depend on what a clone has fetched. */
  unlisted?: Unlisted;
}

export interface Unlisted {
  /** The added lines of a text file whose hunks are missing, or show only a Git LFS pointer. */
  added?: { text: string; number: number }[];
  /** The whole text, where the working tree lacks it. */
  text?: string;
  /** Why the text cannot be read here, and what to do about it. */
  cause?: string;
}

export const isBinaryMark = ({ text }: FilePatch["marks"][number]): boolean => text.startsWith("binary ");

export const RENAMED = "renamed";
export const LINE_ENDS = "line ends";

export function parsePatch(patch: string): FilePatch[] {
  return patch
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map(parseFile);
}

function parseFile(section: string): FilePatch {
  const [head = "", ...hunks] = section.split("\n@@ ");
  const field = (name: string) => new RegExp(`\n${name} ([^\n]*)`).exec(head)?.[1];
  // Unless the file was renamed, the first line is the same name twice.
  const names = head.split("\n", 1)[0] ?? "";
  const sameName = () => unquote(names.slice(0, names.length >> 1)).slice("a/".length);
  const [from, to] = [field("rename from"), field("rename to")];

  const marks: FilePatch["marks"] = [];
  const mode = field("new file mode");
  if (mode) marks.push({ sign: "+", text: "exists" });
  if (field("deleted file mode")) marks.push({ sign: "-", text: "exists" });
  if (to) marks.push({ sign: "+", text: RENAMED });
  if (field("old mode")) marks.push({ sign: "-", text: `mode ${field("old mode")}` });
  if (field("new mode")) marks.push({ sign: "+", text: `mode ${field("new mode")}` });
  if (field("Binary files")) {
    const [before, after] = field("index")?.split(/\.\.| /) ?? [];
    if (!field("new file mode")) marks.push({ sign: "-", text: `binary ${before}` });
    if (!field("deleted file mode")) marks.push({ sign: "+", text: `binary ${after}` });
  }
  if (field("new file mode") ? /\r$/m.test(section) : hunks.some(changesLineEnds))
    marks.push({ sign: "+", text: LINE_ENDS });
  return {
    path: to ? unquote(to) : sameName(),
    oldPath: from ? unquote(from) : sameName(),
    hunks: hunks.map(parseHunk),
    marks,
    ...(mode && { mode }),
  };
}

/** Whether a line is removed, and added again with another ending. */
function changesLineEnds(hunk: string): boolean {
  if (!/\r|\n\\/.test(hunk)) return false;
  const removed = new Map<string, string>();
  for (const [, sign, text = "", ending = ""] of hunk.matchAll(/\n([+-])([^\r\n]*)(\r?(?:\n\\)?)/g)) {
    if (sign === "-") removed.set(text, ending);
    else if ((removed.get(text) ?? ending) !== ending) return true;
  }
  return false;
}

export function parseHunk(hunk: string): PatchLine[] {
  const [range = "", ...rows] = hunk.split("\n");
  let number = Number(/\+(\d+)/.exec(range)?.[1]);
  const lines: PatchLine[] = [];
  for (const row of rows) {
    const sign = row[0];
    if (sign !== "+" && sign !== "-" && sign !== " ") continue;
    lines.push({ sign, text: row.slice(1, row.endsWith("\r") ? -1 : undefined), number });
    if (sign !== "-") number++;
  }
  return lines;
}

export const addedLinesOf = ({ hunks }: FilePatch): PatchLine[] => hunks.flat().filter(({ sign }) => sign === "+");

/** What a person has to be shown of a new file that is not a plain one, such as a program or a link. */
export const notesOnMode = ({ mode }: FilePatch): string[] => (mode && mode !== "100644" ? [`mode ${mode}`] : []);

export const isAdded = ({ marks }: FilePatch): boolean => marks.some(({ sign, text }) => sign + text === "+exists");

/** Reverses `patch` on `text`. If the patch holds only an intent's own changes, other people's changes stay. */
export function textBefore({ hunks }: FilePatch, text: string): string {
  const changes = groupBy(hunks.flat(), ({ number }) => `${Math.max(number, 1)}`);
  const lines = [...text.split(/\r?\n/), undefined].flatMap((line, index) => {
    const here = changes.get(`${index + 1}`) ?? [];
    const removed = here.flatMap((each) => (each.sign === "-" ? each.text : []));
    return line === undefined || here.some(({ sign }) => sign === "+") ? removed : [...removed, line];
  });
  return lines.join("\n");
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** git quotes a name that holds a quote, a backslash or a control character, as C would. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}
