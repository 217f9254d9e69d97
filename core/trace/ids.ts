// Finds ids as people and models write them. It goes by shape alone, and the catalogue says which are real.

export interface Id {
  /** The letters, such as `FR` or `REQ-AUTH`. */
  family: string;
  /** `1.2` is `["1", "2"]`, and `001a` is `["1", "a"]`. */
  steps: string[];
  written: string;
}

export interface Mention extends Id {
  /** The other end of a range. */
  through?: Id;
}

/** A key that is the same for every spelling of an id: `FR-001`, `FR1`, `ＦＲ－１`. */
export const keyOf = ({ family, steps }: Pick<Id, "family" | "steps">): string => `${family}-${steps.join(".")}`;

const FAMILY = "[A-Z]{1,8}(?:[-_][A-Z]{1,12}){0,2}";
// After `FR-`, a further hyphen goes down a level, as in `FR-1-2`. After `R` it makes a range, as in `R1-5`.
const NUMBER = String.raw`(?:[-_]\d{1,5}(?:[.-]\d{1,4}){0,4}|\d{1,5}(?:\.\d{1,4}){0,4})[a-z]?(?![A-Za-z\d])`;
const ID = new RegExp(String.raw`(?<![A-Za-z\d%])(${FAMILY})(${NUMBER})`, "g");
const LEADING_ID = new RegExp(`^(${FAMILY})(${NUMBER})`);
const MARKS = "[*`]*";
const BARE = String.raw`\d{1,5}(?:\.\d{1,4})*(?![A-Za-z\d%])`;
const RANGE_END = new RegExp(
  String.raw`${MARKS}(?: ?(?:[-–—~〜]|\.{2,3}|から| to | through ) ?${MARKS}(${FAMILY})(${NUMBER})|(?:[-–~〜]|\.{2,3})(${BARE}))`,
  "y",
);
const SIBLING = new RegExp(`/(${BARE})`, "y");

/** Full-width letters and the hyphens of word processors and input methods become plain ones. */
const plainForm = (text: string): string =>
  /[^ -~]/.test(text) ? text.normalize("NFKC").replace(/[‐‑−]|(?<=[A-Z])[ー–](?=\d)/g, "-") : text;

const idFrom = (family: string, number: string): Id => ({
  family: family.replaceAll("_", "-"),
  steps: (number.match(/\d+|[a-z]/g) ?? []).map((step) => step.replace(/^0+(?=\d)/, "")),
  written: family + number,
});

/** Expands the short end of a range, such as the `5` of `R1–5` or the `4` of `FR1.2–4`. */
function shortened(first: Id, number: string): Id {
  const given = number.split(".").length;
  const stem = first.written.replace(new RegExp(String.raw`(?:\d+[.-]){0,${given - 1}}\d+[a-z]?$`), "");
  return idFrom(stem.slice(0, first.family.length), stem.slice(first.family.length) + number);
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

const NOT_PROSE = /https?:\/\/\S+|\b(?:Amazon|AWS) S3\b|\bS3(?= (?:bucket|object|key)|バケット)|\bCloudflare R2\b/g;

export function mentionsIn(line: string): Mention[] {
  const text = plainForm(line).replace(NOT_PROSE, " ");
  const mentions: Mention[] = [];
  for (let index = 0, match = matchAt(ID, text, 0); match; match = matchAt(ID, text, index)) {
    const id = idFrom(match[1] ?? "", match[2] ?? "");
    index = ID.lastIndex;
    const [range, family, number, bare] = matchAt(RANGE_END, text, index) ?? [];
    const through = bare ? shortened(id, bare) : family && number ? idFrom(family, number) : undefined;
    const isRange = range && through?.family === id.family && compareSteps(id.steps, through.steps) < 0;
    mentions.push(isRange ? { ...id, through } : id);
    if (isRange) index += range.length;
    for (let next = matchAt(SIBLING, text, index); next; next = matchAt(SIBLING, text, index)) {
      mentions.push(shortened(id, next[1] ?? ""));
      index = SIBLING.lastIndex;
    }
  }
  return mentions;
}

/** The id that a text opens with, unless it opens a list or a range of them, and the words after it. */
export function leadingId(text: string): { id: Id; rest: string } | undefined {
  const plain = plainForm(text);
  const match = LEADING_ID.exec(plain);
  if (!match) return undefined;
  const [id, rest] = [idFrom(match[1] ?? "", match[2] ?? ""), plain.slice(match[0].length)];
  const next = LEADING_ID.exec(/^[*`]* ?(?:[-–~〜,、/&]|and|to|\.{2,3}) ?[*`]*(.*)/.exec(rest)?.[1] ?? "");
  return next?.[1] === match[1] || /^(?:[-–~〜]\d|['’]s\b)/.test(rest) ? undefined : { id, rest };
}

const TEST_NAME = /\b(?:[Tt]est|it_|should_)\w+|(?<=\bfn )\w+/g;
const ID_IN_NAME = /(?<=_)([a-z]{1,8})(_?\d{1,5})((?:_\d{1,2}(?![\da-z]))*)(?![a-z\d])/g;

/** Also finds ids inside a test's name, as in `test_fr_1_2_totals` or `TestR3Rounds`, but not a variable `r1`. */
export function mentionsInTest(line: string): Mention[] {
  const spelledOut = line.replace(TEST_NAME, (name) =>
    name
      .replace(/([a-z])(?=[A-Z])|(\d)(?=[A-Z])/g, "$1$2_")
      .toLowerCase()
      .replace(ID_IN_NAME, (_, family: string, number: string, lower: string) => {
        return ` ${family.toUpperCase()}${number.replace("_", "-")}${lower.replaceAll("_", ".")} `;
      }),
  );
  return mentionsIn(spelledOut.replace(/\b[a-z]{2,4}-\d/g, (start) => start.toUpperCase()));
}

/** In the order of a numbered list: `1`, `1.2`, `1.10`, `2`. */
export function compareSteps(a: readonly string[], b: readonly string[]): number {
  for (const [index, step] of a.entries()) {
    const other = b[index];
    if (other === undefined) return 1;
    if (step !== other) return Number.parseInt(step, 36) - Number.parseInt(other, 36);
  }
  return a.length - b.length;
}
