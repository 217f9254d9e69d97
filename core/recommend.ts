import type { ScopeDefinition } from "./model/method.ts";
import { foldName } from "./text/phrases.ts";

/** Ranks scopes by how well they suit a request. Among equal matches, the one with fewer stages comes first. */
export function rankScopes(request: string, scopes: Iterable<ScopeDefinition>): ScopeDefinition[] {
  const text = foldName(request);
  const scored = [...scopes].map((scope) => {
    const matches = [scope.name, ...scope.header.keywords].filter((keyword) => mentions(text, foldName(keyword)));
    return { scope, score: matches.length || (scope.header.fallback ? 0.5 : 0), size: scope.header.stages.length };
  });
  return scored.sort((a, b) => b.score - a.score || a.size - b.size).map(({ scope }) => scope);
}

/** A keyword must start a word, so "crash" finds "crashes" but "bug" does not find "debug". Japanese is exempt. */
function mentions(text: string, keyword: string): boolean {
  for (let at = text.indexOf(keyword); keyword && at >= 0; at = text.indexOf(keyword, at + 1)) {
    if (!/^\w\w$/.test(`${text[at - 1] ?? " "}${keyword[0]}`)) return true;
  }
  return false;
}
