// Tool output and notes on their way into a file that may be committed.
import { homedir } from "node:os";
import { withoutColours } from "../../core/text/colours.ts";
import { oneLine } from "../../core/text/phrases.ts";

const REMOVED = "[secret]";
const SECRET_NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private)[_-]?key|_key|_pass|_auth)";
const IN_SECRET_NAME = ["secret", "token", "pass", "pwd", "credential", "key", "auth"];
const VALUE = `(?:"[^"]*"?|'[^']*'?|[^\\s"',;&]+)`;

/**
 * What a pattern's first group holds is kept. Compiling them all would take a fifth of a hook's time, so each is tried
 * only on a text that holds one of its signs, in any letter case.
 */
const SECRETS: [signs: string[], pattern: RegExp][] = [
  [["-----begin "], /()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g],
  // A password may hold a slash; a port is no password.
  [["://"], /(:\/\/)(?:[^\s/:]+:(?!\d+\/)\S*|[^\s/]+)(?=@)/g],
  [
    ["=", ".com/"],
    /([?&](?:key|sig|signature|x-amz-signature)=|hooks\.slack\.com\/\w+\/|discord\.com\/api\/webhooks\/)[^\s"'&]+/gi,
  ],
  [["cookie:"], /(\bCookie: *)[^"'\n]+/gi],
  [["パスワード"], /(パスワード *[=:：] *)[!-~]+/g],
  [["bearer ", "authorization"], /(\bBearer +|\bAuthorization["']?: *["']?(?:\w+ +)?)[\w.~+/=-]{6,}/gi],
  // "Unexpected token: }" is a parser speaking.
  [IN_SECRET_NAME, new RegExp(`((?<!unexpected )${SECRET_NAME}(?:[_-]\\w{1,20})?["']? *[=:] *)${VALUE}`, "gi")],
  [
    ["--", "curl ", "mysql"],
    new RegExp(`(--[\\w-]{0,30}${SECRET_NAME} +|\\bcurl .{0,200}?(?:-u|--user) +|\\bmysql.{0,200}? -p)${VALUE}`, "gi"),
  ],
  [
    [" -p", " -a"],
    new RegExp(`(\\b(?:(?:sshpass|docker login)(?: .{0,200}?)? -p|redis-cli(?: .{0,200}?)? -a) *)${VALUE}`, "g"),
  ],
  [
    ["_", "-", "aiza"],
    /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_(?!config)|pypi-|hf_|whsec_|AIza)[\w-]{16,}/g,
  ],
  [["akia", "asia", "eyj"], /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*/g],
  // Long, and mixed as no word, path or hash is.
  [[..."0123456789"], /()(?<![\w+-])(?=[\w+-]*\d[a-zA-Z]+\d)(?=[\w+-]*[a-z])(?=[\w+-]*[A-Z])[\w+-]{32,}=*/g],
];

const holdsOneOf = (text: string, signs: readonly string[]) => {
  const lower = text.toLowerCase();
  return signs.some((sign) => lower.includes(sign));
};

const HOME_FOLDER =
  /(?<![\w.~])(?:(?:\/var|\/mnt\/[a-z]|\/[a-z])?\/(?:home|Users)\/[^\s/:'"`)]+|\/root\b)|\b[A-Za-z]:[\\/]+[Uu]sers[\\/]+(?:[^\\/:'"\n]+(?=[\\/])|\w+)/g;

/** More than is ever kept, so that a secret is seen whole before the text is cut. */
const MOST_READ = 8000;

export type Scrub = (text: string) => string;

/** Removes secrets, by their form or as values of this process's variables, and paths that name a person. */
export function scrubberFor(root: string): Scrub {
  const isSecret = new RegExp(`${SECRET_NAME}$`, "i");
  const values = Object.entries(process.env).flatMap(([name, value = ""]) =>
    value.length >= 8 && holdsOneOf(name, IN_SECRET_NAME) && !name.endsWith("PWD") && isSecret.test(name) ? value : [],
  );
  return (text) => {
    let clean = values.reduce((rest, value) => rest.replaceAll(value, REMOVED), withoutColours(text));
    clean = clean.replaceAll(`${root}/`, "").replaceAll(`${root}\\`, "");
    // A sibling such as `shop-2` only begins like the root.
    clean = clean.replaceAll(root, (_, at, whole) => (/[\w-]/.test(whole.charAt(at + root.length)) ? root : "."));
    const home = clean.includes("/") ? homedir() : "";
    if (home.length > 1) clean = clean.replaceAll(`${home}/`, "~/");
    if (holdsOneOf(clean, ["/home/", "users", "/root"])) clean = clean.replace(HOME_FOLDER, "~");
    return SECRETS.reduce(
      (rest, [signs, secret]) => (holdsOneOf(rest, signs) ? rest.replace(secret, `$1${REMOVED}`) : rest),
      clean,
    );
  };
}

export const scrubLine = (scrub: Scrub, text: string, budget: number): string =>
  oneLine(scrub(text.slice(0, MOST_READ)), budget);
