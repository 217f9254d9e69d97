// Masks secrets that are recognised by what precedes them, such as `password=`, or by their look.
import { MASK } from "./texts.ts";

export const SECRET_NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private)[_-]?key|_key|_pass|_auth)";
export const IN_SECRET_NAME = ["secret", "token", "pass", "pwd", "credential", "key", "auth"];
/** A comma or an ampersand is part of a value, unless the next setting or command follows it. */
const VALUE = `(?:"[^"]*"?|'[^']*'?|[^\\s"',;&]+(?:[,;&](?![\\w-]+[=:])[^\\s"',;&]+)*)`;

export function holdsOneOf(text: string, signs: readonly string[]): boolean {
  const lower = text.toLowerCase();
  return signs.some((sign) => lower.includes(sign));
}

/** One match of a form: the value, the words that lead up to it, and a little of the text on either side. */
interface Match {
  value: string;
  lead: string;
  before: string;
  after: string;
}

interface Form {
  /** Compiling every pattern would take a fifth of a hook's time, so each is tried only on a text with one of these. */
  signs: string[];
  /** The text in the pattern's first group is kept, and the rest is masked. */
  pattern: RegExp;
  /** Whether a match is a secret and not ordinary words. */
  isSecret(match: Match): boolean;
}

const isQuoted = (value: string) => /^["'`]./.test(value);

/** Whether the value is a variable, a placeholder or a piece of code, which only refers to a secret. */
const isReference = (value: string) =>
  /^["'`]?(?:[=:>]|\$[{(]|\$[A-Z_]+\b|\$[a-z_]+$|[{<[]|%[\w(]+[%)]|\*+["'`]?$|\.{3}|["'`]?$|(?:true|false|null|nil|none|undefined|string|str|\d{1,3})$)/.test(
    value.replace(/^(?:True|False|None|String)$/, "none"),
  ) || /^(?:[a-z_]+\.)+[a-zA-Z_]+(?:$|[[(])|^[a-z_][a-zA-Z_]*\(/.test(value);

/** Words with digits that people write after "password" or "token": algorithms, versions, tickets, sizes and files. */
const isTerm = (value: string) =>
  /^(?:(?:sha|md|base|utf|aes|rsa|[hre]s|argon|pbkdf|oauth|ipv|http|rfc|u?int|ed|x|v)-?\d[\d.]*(?:id|-[a-z-]+)?|[a-z]\d{1,2}[a-z]|\d{1,4}-?[a-z-]+|#\d+|[\d.:-]{0,40}[.:-]\d+)$/i.test(
    value,
  ) || /^[A-Z]+-[\d.]+$|^https?:|^[\w@.~/-]*\.[a-z]{1,4}(?::\d+)*$|^[.~]?\/?[a-z_.-]+(?:\/[a-z\d_.-]*)+$/.test(value);

/** An ordinary word has no digits, no inner symbol such as `!`, and does not look random. */
export const isNotAWord = (value: string): boolean =>
  value.length >= 5 &&
  !isReference(value) &&
  !isTerm(value) &&
  (/^\d{6,}$|[!@#$%^&*+=]\w/.test(value) || (/\d/.test(value) && /[a-zA-Z]/.test(value)) || isRandom(value, 16));

/** Random letters keep changing between small, capital and digit, where a name in camel case is mostly words. */
const isRandom = (value: string, fewest: number) =>
  value.length >= fewest &&
  (value.match(/[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) > value.length * 0.4 &&
  (value.match(/[a-z]{3,}/g)?.join("").length ?? 0) < value.length * 0.45;

const isPassword = (lead: string) => /passw(?:or)?d|passphrase|pwd|パスワード/i.test(lead);
const isGiven = ({ value }: Match) => !isReference(value);

function isAssigned({ value, lead, after }: Match): boolean {
  // `password=password` and `token=new_token` only pass a variable on.
  if (isReference(value) || /^[a-z_]*(?:password|passwd|token|secret|key)$/i.test(value)) return false;
  // `sort_key` and `token_type` name no secret.
  if (!/(?:secret|token|passw(?:or)?d|phrase|pwd|(?:api|access|private|secret)[_-]?key|_pass)\W*$/i.test(lead))
    return isNotAWord(value.replace(/^["']|["']$/g, ""));
  // After a colon a sentence may go on, as in "Reset password: the link is dead".
  return (
    lead.includes("=") || isQuoted(value) || isNotAWord(value) || (isPassword(lead) && /^(?:$|[\r\n,;])/.test(after))
  );
}

const FORMS: Form[] = [
  {
    signs: ["-----begin "],
    pattern: /()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
    isSecret: ({ value }) => /[A-Za-z\d+/]{24}/.test(value),
  },
  {
    signs: ["://"],
    // A password may hold a slash; a port is no password.
    pattern: /(:\/\/)(?:[^\s/:]{1,256}:(?!\d+\/)\S{0,512}|[^\s/]{1,512})(?=@)/g,
    isSecret: ({ value }) => (value.includes(":") ? !isReference(value.replace(/^.*?:/, "")) : isRandom(value, 16)),
  },
  {
    signs: ["=", ".com/"],
    pattern:
      /([?&](?:key|sig|signature|x-amz-signature)=|hooks\.slack\.com\/\w+\/|discord\.com\/api\/webhooks\/)[^\s"'&]+/gi,
    isSecret: ({ value }) => isNotAWord(value),
  },
  { signs: ["cookie:"], pattern: /(\bCookie: *)[^"'\n]+/gi, isSecret: ({ value }) => /^[\w.-]+=/.test(value) },
  { signs: ["パスワード"], pattern: /(パスワード *[=:：] *)[!-~]+/g, isSecret: isGiven },
  {
    signs: ["bearer ", "authorization"],
    pattern: /(\bBearer +|\bAuthorization["']?: *["']?(?:\w+ +)?)[\w.~+/=-]{6,}/gi,
    isSecret: ({ value }) => isNotAWord(value) || /[a-z][A-Z].*[a-z][A-Z]/.test(value),
  },
  {
    signs: IN_SECRET_NAME,
    // Skip "Unexpected token: }", which is a parser's message.
    pattern: new RegExp(`((?<!unexpected )${SECRET_NAME}(?:[_-]\\w{1,20})?["']? *[=:] *)${VALUE}`, "gi"),
    isSecret: isAssigned,
  },
  {
    signs: ["--", "curl ", "mysql"],
    pattern: new RegExp(
      `(--[\\w-]{0,30}${SECRET_NAME} +|\\bcurl .{0,200}?(?:-u|--user) +|\\bmysql.{0,200}? -p)${VALUE}`,
      "gi",
    ),
    isSecret: (match) =>
      isGiven(match) && (!match.lead.startsWith("--") || isQuoted(match.value) || isNotAWord(match.value)),
  },
  {
    signs: [" -p", " -a"],
    pattern: new RegExp(
      `(\\b(?:(?:sshpass|docker login)(?: .{0,200}?)? -p|redis-cli(?: .{0,200}?)? -a) *)${VALUE}`,
      "g",
    ),
    isSecret: isGiven,
  },
  {
    signs: ["_", "-", "aiza"],
    pattern:
      /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_(?!config)|pypi-|hf_|whsec_|AIza)[\w-]{16,}/g,
    isSecret: ({ value }) => /[\dA-Z]|[a-z]{16}/.test(value),
  },
  {
    signs: ["akia", "asia", "eyj"],
    pattern: /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,2000}\.[\w-]+\.[\w-]*/g,
    isSecret: isGiven,
  },
  {
    signs: [..."0123456789"],
    // A long run that mixes digits, capitals and small letters in a way that no word, path or hash does.
    pattern: /()(?<![\w+-])(?=[\w+-]*\d[a-zA-Z]+\d)(?=[\w+-]*[a-z])(?=[\w+-]*[A-Z])[\w+-]{32,}=*/g,
    isSecret: ({ value, before }) => isRandom(value, 32) && !/sha\d+[-:]\S*$/i.test(before + value),
  },
];

const SPOKEN_NAME = "(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|secret)[ _-]?key)";
const SPOKEN_LINK = "(?: (?:for|of) (?:\\S{1,40} ){1,4}is| is| was| to)?";

function isSpoken({ value, lead, before, after }: Match): boolean {
  const bare = value.replace(/^["'`]|["'`]$/g, "");
  if (isNotAWord(bare)) return true;
  if (!isPassword(lead) || isReference(bare)) return false;
  // A plain word counts only where it ends a login, as in "user admin, password swordfish".
  const endsLogin =
    /\b(?:user(?:name)?|login|as) \S+(?:,| and| with| \/) $/i.test(before) &&
    /^\w+ $/.test(lead) &&
    !/^ *\w/.test(after) &&
    !/^(?:(?:reset|change|field|form|page|input|rule|manager|error)s?|\w+(?:ing|ion|ed|ry|cy|th))$/i.test(bare);
  return endsLogin || /^["']/.test(value) || /^[a-z]{3,}(?:-[a-z]{3,}){2,}$/i.test(bare);
}

/** Most matches of these forms are ordinary words, so `isSecret` is asked even when masking for the journal. */
const DOUBTFUL_FORMS: Form[] = [
  {
    signs: ["pass", "pwd", "secret", "token", "key", "パスワード", "トークン", "キー"],
    // In "secret token abc123" the value follows the second name.
    pattern: new RegExp(
      `((?<!unexpected )${SPOKEN_NAME}${SPOKEN_LINK}:? +|(?:パスワード|トークン|APIキー)[はを:： 「]{1,3})(?!${SPOKEN_NAME}:? )(?:"[^"\\n]+"|'[^'\\n]+'|\`[^\`\\s]+\`|[!-~]+)`,
      "gi",
    ),
    isSecret: isSpoken,
  },
  // What is left of a token in a text that was cut to length.
  {
    signs: ["…"],
    pattern: /()(?<![\w+-])[\w+-]{12,200}(?=…)/g,
    isSecret: ({ value }) => /[a-z]/.test(value) && /[A-Z]/.test(value) && isRandom(value, 12),
  },
];

/** The end of a sentence, a bracket or Japanese words after a value are not part of it. */
function tailOf(value: string, after: string): string {
  if (/^["']/.test(value) || after.startsWith("@")) return "";
  return /(?<=[!-~])(?:[.,:;?)\]}]{1,3}|[.,:;?)\]}]{0,3}[\u3000-\uffff].{0,400})$/.exec(value)?.[0] ?? "";
}

function maskWhereSecret(text: string, { signs, pattern, isSecret }: Form): string {
  if (!holdsOneOf(text, signs)) return text;
  return text.replace(pattern, (whole: string, kept: string | undefined, at: number) => {
    const [lead, end] = [kept ?? "", at + whole.length];
    const [found, after] = [whole.slice(lead.length), text.slice(end, end + 2)];
    const tail = tailOf(found, after);
    const value = found.slice(0, found.length - tail.length);
    const match = {
      value,
      lead,
      before: text.slice(Math.max(at - 100, 0), at),
      after: /^[.)]/.test(tail) ? "" : tail + after,
    };
    return !found.startsWith(MASK) && isSecret(match) ? lead + MASK + tail : whole;
  });
}

/** For what a person or a model will read again, such as a request: ordinary words come through unchanged. */
export const maskForms = (text: string): string => [...FORMS, ...DOUBTFUL_FORMS].reduce(maskWhereSecret, text);

/** For a tool's output in the journal, where masking a harmless word costs nothing. */
export function maskFormsEagerly(text: string): string {
  const maskAll = (rest: string, { signs, pattern }: Form) =>
    holdsOneOf(rest, signs) ? rest.replace(pattern, `$1${MASK}`) : rest;
  return DOUBTFUL_FORMS.reduce(maskWhereSecret, FORMS.reduce(maskAll, text));
}
