// Reads a request for a caller that proposes no scope. A model does this better, so the skill has it propose one.
import { ownWords } from "./language.ts";
import type { ScopeDefinition } from "./model/method.ts";
import { foldName } from "./text/phrases.ts";

/** Without these, a request opens with its verb in English, and ends with it in Japanese. */
const POLITE_OPENING = /^(?:(?:can|could|would) you )?(?:please,? )?/;
const POLITE_ENDING = /(?:して|する|したい|をお願いします)?(?:ください|ほしい|欲しい)?(?:です)?[。.!]?$/;

/** The verb of a request says more than a word anywhere in it, so such a keyword weighs more. */
const ANCHORED = /^\^|\$$/;

/** Ranks scopes by how well they suit a request. Among equal matches, the one with fewer stages comes first. */
export function rankScopes(request: string, scopes: Iterable<ScopeDefinition>): ScopeDefinition[] {
  const text = foldName(request).trim().replaceAll("’", "'").replace(POLITE_OPENING, "").replace(POLITE_ENDING, "");
  const scored = [...scopes].map((scope) => {
    const { name, shipped, header } = scope;
    // The shipped names are everyday words, such as "change" and "express", which say nothing of the scope.
    const matches = [...(shipped ? [] : [name]), ...header.keywords].filter((each) => mentions(text, foldName(each)));
    const asFallback = header.fallback ? (shipped ? 0.25 : 0.5) : 0;
    const score = matches.reduce((sum, each) => sum + (ANCHORED.test(each) ? 1.5 : 1), 0);
    return { scope, score: score || asFallback, isFallback: Number(header.fallback), size: header.stages.length };
  });
  return scored
    .sort((a, b) => b.score - a.score || a.size - b.size || a.isFallback - b.isFallback)
    .map(({ scope }) => scope);
}

/**
 * A keyword must start a word, so "crash" finds "crashes" but "bug" does not find "debug". Japanese is exempt. After
 * a `^` it must start the request, and before a `$` end it.
 */
function mentions(text: string, keyword: string): boolean {
  if (keyword.startsWith("^")) return text.startsWith(keyword.slice(1));
  if (keyword.endsWith("$")) return text.endsWith(keyword.slice(0, -1));
  for (let at = text.indexOf(keyword); keyword && at >= 0; at = text.indexOf(keyword, at + 1)) {
    if (!/^\w\w$/.test(`${text[at - 1] ?? " "}${keyword[0]}`)) return true;
  }
  return false;
}

const ASKS_IN_ENGLISH =
  /^(?:explain\b|(?:what|why|how|where|when|which|who)(?:'s| (?:is|are|was|were|do|does|did|can|should))\b|(?:what|why|how|where|when|which|who|is|are|does|do|did|should)\b.*\?$)/;
const ASKS_IN_JAPANESE =
  /(?:なぜ|どうして|どこ|どの|どう|どれ|何|いつ).*(?:\?|[すの]か。?)$|(?:とは\??|(?:教え|説明し)て(?:ください)?。?)$/;
const ASKS_FOR_WORK = /\b(?:please|fix it|(?:can|could|would) you|how about)\b|て(?:もらえ|くれ|いただけ)/;

/** Whether a request plainly asks for an answer, and for no work. */
export function isQuestion(request: string): boolean {
  const text = foldName(ownWords(request)).trim();
  const isOneSentence = !request.trim().includes("\n") && !/[?.。] \S|[?。]\S/.test(text);
  return isOneSentence && !ASKS_FOR_WORK.test(text) && (ASKS_IN_ENGLISH.test(text) || ASKS_IN_JAPANESE.test(text));
}
