// Credentials of a known format, as secretlint's recommended rules find them.
import { extname } from "node:path/posix";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export interface Credential {
  /** The name of the rule that found it, such as `github`. */
  kind: string;
  start: number;
  end: number;
}

/**
 * Every known format holds one of these signs. Loading the library takes longer than the rest of a step, so a text
 * without a sign is never passed to it.
 */
const SIGNS =
  /(?:gh[pousr]|_pat|npm|gsk|hf|lin_api|ntn|shp[a-z]{2}|glc|glsa|ops|vc[piark]|figd)_[\w+/-]{20}|(?:glpat|sk-ant|xox[a-z]|xapp)-|hv[sbr]\.[\w-]{20}|SG\.\w|dapi[\da-fA-F]{32}|A[KS]IA[A-Z\d]{16}|T3BlbkFJ|PRIVATE KEY|(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)["']?\s*[:=]|_authToken=|hooks\.slack\.com|:\/\/[^\s/:]{1,256}:[^\s/@]{1,256}@/;

const mayHoldCredential = (text: string) => text.length >= 8 && SIGNS.test(text);

/** Returns the credentials in order, without overlaps. Some formats count only in certain files, such as `.npmrc`. */
export function credentialsIn(text: string, path = "text.txt"): Credential[] {
  if (!mayHoldCredential(text)) return [];
  // The rules miss a token that directly follows Japanese text or an escaped line end, so blank those out.
  const content = text.replace(/\\[nrt]/g, "  ").replace(/[\u0080-\uffff]/g, " ");
  // Hide a .p12 extension, or a rule would read that file from the disk.
  const source = { content, filePath: path, ext: extname(path).replace(".p12", "") } as SecretLintSourceCode;
  const found: Credential[] = [];
  // Skip the rule that obeys `secretlint-disable` comments, with which an agent could switch the check off.
  for (const rule of rules.filter(({ meta }) => meta.type === "scanner" && !meta.id.endsWith("filter-comments"))) {
    const kind = rule.meta.id.replace(/.*-rule-/, "");
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
      ignore: () => undefined,
      report: ({ message, range }) => {
        const place = placeOf(content, Object.values(message.data ?? {}), range);
        if (isSecret(message.messageId, content.slice(place.start, place.end))) found.push({ kind, ...place });
      },
    };
    rule.create(context, { enableIDScanRule: true }).file?.(source);
  }
  return withoutOverlaps(found);
}

/** Of AWS's ids, only those of access keys are part of a credential. A Google key file is found by the key in it. */
const isSecret = (messageId: string, value: string) =>
  messageId === "AWSAccessKeyID" ? /^A[KS]IA/.test(value) : !["AWSAccountID", "PrivateKeyJSON"].includes(messageId);

/** Some rules give a range that starts at the credential's name, so the value that they quote is looked up. */
function placeOf(content: string, quoted: unknown[], [from, to]: readonly [number, number]) {
  const value = typeof quoted[0] === "string" && content.includes(quoted[0], from) ? quoted[0] : undefined;
  const start = value ? content.indexOf(value, from) : from;
  // Only a URL's login is secret. The rest stays, so that a reader can tell what was meant.
  const [, scheme, login] = /^([\w+:]+:\/\/)([^/]+)@/.exec(value ?? "") ?? [];
  if (scheme && login) return { start: start + scheme.length, end: start + scheme.length + login.length };
  return { start, end: value ? start + value.length : to };
}

function withoutOverlaps(found: Credential[]): Credential[] {
  const apart: Credential[] = [];
  for (const each of found.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && each.start < last.end) last.end = Math.max(last.end, each.end);
    else apart.push(each);
  }
  return apart;
}
