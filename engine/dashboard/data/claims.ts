import type { Claim } from "../../../core/checks/claims.ts";
import { detailsOf, summaryOf } from "../../../core/checks/describe.ts";
import { type Language, wording } from "../../../core/language/language.ts";
import type { ShownClaim } from "../model/views.ts";

/** Words a claim for the page. An outdated claim is worded by what it found when it ran. */
export function shownClaim(claim: Claim): ShownClaim {
  const asRun = { ...claim, state: claim.was };
  const wordsIn = (language: Language) => ({ gist: summaryOf(asRun, language), details: detailsOf(asRun, language) });
  return { ...claim, words: wording(wordsIn("en"), wordsIn("ja")) };
}
