// Takes the secrets out of a text that is on its way into a committed file or a pull request.
import { credentialsIn } from "../secrets/credentials.ts";
import { holdsOneOf, IN_SECRET_NAME, isNotAWord, maskForms, SECRET_NAME } from "../secrets/forms.ts";
import { MASK, mapTexts } from "../secrets/texts.ts";

/** A development set-up gives these as passwords, and masking them would spoil ordinary sentences. */
const STOCK_VALUE = /^(?:password|postgres|changeme|undefined|disabled|required|optional|development|localhost)$/i;

function isSecretVariable(name: string, value: string): boolean {
  if (value.length < 8 || (name.endsWith("PWD") && !name.endsWith("_PWD")) || STOCK_VALUE.test(value)) return false;
  if (new RegExp(`(?:${SECRET_NAME}|_pat)$`, "i").test(name)) return true;
  // `SECRET_KEY_BASE` holds a secret, and `TOKEN_URL` or `PASSWORD_STORE_DIR` does not.
  return /(?:^|_)(?:secret|token|password|api_key)_/i.test(name) && !/^[/~]|:[/\\]/.test(value) && isNotAWord(value);
}

let variables: [name: string, value: string][] | undefined;

function maskVariables(text: string): string {
  variables ??= Object.keys(process.env)
    .filter((name) => holdsOneOf(name, [...IN_SECRET_NAME, "_pat"]))
    .map((name): [string, string] => [name, process.env[name] ?? ""])
    // The longest goes first, in case it holds another.
    .sort(([, a], [, b]) => b.length - a.length);
  return variables.reduce(
    (rest, [name, value]) =>
      rest.includes(value) && isSecretVariable(name, value) ? rest.replaceAll(value, MASK) : rest,
    text,
  );
}

/** Masks known formats and the values of this process's secret variables. It never guesses, so it suits code too. */
export function maskCredentials(text: string, mask: (credential: string) => string = () => MASK): string {
  const masked = credentialsIn(text).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + mask(rest.slice(start, end)) + rest.slice(end),
    text,
  );
  return maskVariables(masked);
}

/** As many lines come back as were given, though a key may span several. */
export const maskLines = (lines: readonly string[]): string[] =>
  maskCredentials(lines.join("\n"), (credential) => credential.replace(/[^\n]+/g, MASK)).split("\n");

/** Also masks what people type, such as `password=x`. */
export const maskText = (text: string): string => maskForms(maskCredentials(text));

/** An event, a finding or a result, with its free texts masked. */
export const maskTexts = <T>(value: T): T => mapTexts(value, maskText);
