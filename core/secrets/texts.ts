// Which parts of a record are free text. Only those are ever masked: ids, digests and paths are compared later.

/** What stands where a secret was. */
export const MASK = "[secret]";

/** The keys below which every string is free text. `parent.key` is used where the same key is an id elsewhere. */
const TEXT_KEYS = new Set([
  "request",
  "note",
  "reason",
  "revision",
  "message",
  "output",
  "command",
  "cause",
  "excerpt",
  "detail",
  "recovery.action",
  "allowed.action",
  "open",
  "noted",
  "first",
  "route.skip",
  "red.name",
  "proposal.lines",
  "read.title",
  "read.text",
  "threads.text",
]);

/** A merge compares these texts of requirements with the files, so only `aidlc redact` masks them. */
const REQUIREMENT_KEYS = new Set([
  "changes.before",
  "changes.after",
  "changes.name",
  "altered.name",
  "altered.title",
  "tests.title",
  "tests.suites",
]);

/** These keys are skipped for speed: they hold no free text, and make up most of an event. */
const PASSED_OVER = new Set(["stages", "settings", "subject", "rules", "trace"]);

type Change = (text: string) => string;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

function mapChildren(value: object, change: (child: unknown, key: string) => unknown): object {
  if (Array.isArray(value)) return value.map((child) => change(child, ""));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, change(child, key)]));
}

/** Plain data with `change` applied to every string in it. */
export function mapStrings<T>(value: T, change: Change): T {
  if (typeof value === "string") return change(value) as T;
  return isObject(value) ? (mapChildren(value, (child) => mapStrings(child, change)) as T) : value;
}

function mapBelow<T>(keys: ReadonlySet<string>, value: T, change: Change, parent = ""): T {
  if (!isObject(value)) return value;
  return mapChildren(value, (child, key) => {
    if (keys.has(key) || keys.has(`${parent}.${key}`)) return mapStrings(child, change);
    return PASSED_OVER.has(key) ? child : mapBelow(keys, child, change, key || parent);
  }) as T;
}

/** Plain data with `change` applied to its free texts. */
export const mapTexts = <T>(value: T, change: Change): T => mapBelow(TEXT_KEYS, value, change);

/** An event with `change` applied to what it quotes of requirements and their tests. */
export const mapRequirements = <T>(event: T, change: Change): T => mapBelow(REQUIREMENT_KEYS, event, change);

/**
 * Whether `masked` is `whole`, perhaps with parts masked. Masking `whole` again would not tell, since another machine
 * has other secret variables, and a person may have taken out any text.
 */
export function standsFor(masked: string, whole: string): boolean {
  const [first = "", ...rest] = masked.split(MASK);
  const last = rest.pop();
  if (last === undefined) return masked === whole;
  let at = first.length;
  for (const part of rest) {
    const found = whole.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return whole.startsWith(first) && whole.endsWith(last) && at <= whole.length - last.length;
}
