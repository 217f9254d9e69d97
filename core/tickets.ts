// Finds the tickets that a request names. Nothing here reads a file or asks a forge.
import type { Ticket } from "./model/forge.ts";
import { oneLine } from "./text/phrases.ts";

/** `typed` is the reference as it stands in the request. */
export type Reference = { typed: string } & (
  | { kind: "file"; path: string }
  /** Without `repository` it is an issue of this project. Only a URL gives `host`. */
  | { kind: "issue"; number: number; repository?: string; host?: string }
);

/** A longer request is a ticket or a log that was pasted in, and what it links to is not what it asks for. */
const LONGEST_NAMING = 1000;

const ISSUE_URL =
  /https?:\/\/(?:[^\s/@]+@)?([\w.-]+(?::\d+)?)\/((?:[\w.-]+\/)+?[\w.-]+?)(?:\/-)?\/(?:issues|work_items)\/(\d{1,9})(?![\w-])(?:[/?#][\w/?#=&%-]*)?/gi;
const ISSUE_NUMBER = /(?<![\w&/.-])((?:[\w.-]+\/)+[\w.-]+)?[#＃]([1-9１-９][\d０-９]{0,8})(?![\w-])/g;

/** Only prose is a ticket. Code and settings are what a request is about, and may hold secrets. */
const PROSE = String.raw`\.(?:md|markdown|txt|text|rst|adoc|org)`;
const WHOLE_FILE = new RegExp(String.raw`^["'\`“「@]?(.+${PROSE})["'\`”」]?$`, "i");
const NAMED_FILE = new RegExp(
  String.raw`["'\`“「]([^"'\`“”「」\n]+${PROSE})["'\`”」]|(?<![^\s(@、：:])@?([^\s"'\`“”「」()@、：]+?${PROSE})(?![\w-]|\.\w)`,
  "gi",
);

/** What stands before a number or a file that is to be worked from. Without it, `#333` may well be a colour. */
const LEADS_TO_NUMBER =
  /(?:^|[(（]|\b(?:fix(?:es|ing)?|close[sd]?|resolves?|implement|address|do|handle|solve|finish|start|tackle|take|investigate|see|per|refs?|(?:work(?:ing)?|go) on|look (?:at|into)|pick up|(?:described|reported|asked|requested|bug|crash|problem) (?:in|from)|issues?|tickets?|bug|task|story|feature)|課題|イシュー|チケット)[\s:：]*$/i;
const FOLLOWS_NUMBER = /^\s*(?:[をにの](?:対応|修正|実装|解決|直|やっ|お願い|件|バグ|不具合|着手))/;
const IS_PULL_REQUEST = /(?:\b(?:pr|mr|(?:pull|merge) request)|プルリク(?:エスト)?)\s*$/i;
const LEADS_TO_FILE =
  /\b(?:implement|do|do what|work on|(?:described|specified|reported|asked|requested) in|according to|as per|ticket(?: in)?|issue in)[\s:]*$/i;
const FOLLOWS_FILE = /^\s*(?:を実装|に対応|に従|の(?:とおり|通り)|に書かれ)/;
const TICKET_PATH =
  /(?:^|[/\\])(?:tickets?|issues?|tasks|stories|backlog|bugs|チケット|課題)[/\\]|(?:^|[/\\])(?:ticket|issue|story|bug)(?:[-_ ]?\d[^/\\]*)?\.\w+$/i;
const TRACKER_KEY = /(?:^|[/\\])(?!ADR|RFC)[A-Z]{2,10}-\d+[^/\\]*$/;
const JOINS = /^\s*(?:,|、|と|&|,? ?and)?\s*$/i;

/** The tickets that a request is or names, in its order. A file among them may turn out not to exist. */
export function referencesIn(request: string): Reference[] {
  if (request.length > LONGEST_NAMING) return [];
  const found: (Reference & { at: number })[] = [];
  const around = ({ index, 0: typed }: RegExpExecArray) => ({
    place: { typed, at: index },
    before: request.slice(0, index),
    after: request.slice(index + typed.length),
  });
  for (const match of request.matchAll(ISSUE_URL)) {
    const [, host = "", repository, number] = match;
    const site = host.toLowerCase().replace(/^www\./, "");
    found.push({ kind: "issue", ...around(match).place, host: site, repository, number: Number(number) });
  }
  for (const match of request.matchAll(ISSUE_NUMBER)) {
    const { place, before, after } = around(match);
    const continuesList = found.some(
      ({ at, typed }) => at < place.at && JOINS.test(request.slice(at + typed.length, place.at)),
    );
    const isMeant = continuesList || LEADS_TO_NUMBER.test(before) || FOLLOWS_NUMBER.test(after);
    if (isMeant && !IS_PULL_REQUEST.test(before))
      found.push({ kind: "issue", ...place, repository: match[1], number: Number(match[2]?.normalize("NFKC")) });
  }
  for (const match of request.matchAll(NAMED_FILE)) {
    const { place, before, after } = around(match);
    const path = match[1] ?? match[2] ?? "";
    const isMeant =
      TICKET_PATH.test(path) || TRACKER_KEY.test(path) || LEADS_TO_FILE.test(before) || FOLLOWS_FILE.test(after);
    if (isMeant && !path.includes("://")) found.push({ kind: "file", ...place, path });
  }
  return found.sort((a, b) => a.at - b.at).map(({ at, ...reference }) => reference);
}

/** The path, if the whole request could be one. With spaces in it, only the disk can tell it from a sentence. */
export const wholePathIn = (request: string): string | undefined =>
  request.length > LONGEST_NAMING || request.includes("://") ? undefined : WHOLE_FILE.exec(request)?.[1];

/** Whether a request says enough to work from without its tickets. "fix #12, please" does not. */
export function hasOwnWords(request: string, references: readonly Reference[]): boolean {
  const rest = references.reduce((text, { typed }) => text.replace(typed, " "), request);
  const words = rest
    .match(/[a-z]{2,}/gi)
    ?.filter((word) => !/^(?:please|the|and|on|at|in|up|issues?|tickets?)$/i.test(word));
  return (words?.length ?? 0) >= 3 || (rest.match(/[^\s -~]/g)?.length ?? 0) >= 12;
}

/** Whether the work is to settle its tickets, as in "fix #12". After "see" or "as in", they are only background. */
export function settlesTickets(request: string): boolean {
  const [first] = referencesIn(request);
  const before = request.slice(0, request.indexOf(first?.typed ?? ""));
  return /(?:^|\b(?:fix(?:es)?|closes?|resolves?|implement|address|solve|do|handle|finish|tackle|work on|pick up))\s*(?:the )?(?:issues?|tickets?|bug|課題|イシュー|チケット)?[\s:：]*$/i.test(
    before,
  );
}

/** What an intent that starts from tickets is called in lists, and what its folder is named after. */
export function headlineOf(request: string, references: readonly Reference[], tickets: readonly Ticket[]): string {
  const titles = tickets.map(({ name, url, title }) => (url ? `${name} ${title}` : `${title} (${name})`));
  // Messages name an intent in double quotes, which a stranger's title must not be able to close.
  return [oneLine(titles.join("; ").replaceAll('"', "'"), 600), hasOwnWords(request, references) && request]
    .filter(Boolean)
    .join("\n\n");
}
