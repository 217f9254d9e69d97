import type { Claim, ClaimState } from "../../../../core/checks/claims.ts";
import { detailsOf, gistOf } from "../../../../core/checks/describe.ts";
import { inLanguage, type Phrase, t } from "../words.ts";
import { Mark } from "./basics.tsx";

/** What needs attention comes first. */
const STATES: Record<ClaimState, Phrase> = {
  failed: "Failed",
  outdated: "Not yet run on this code",
  "did-not-run": "Did not run",
  waived: "Waived",
  "known-failure": "Fails, as it did before this work",
  red: "Fails, as it must before the fix",
  "not-applicable": "No changed file matches",
  passed: "Passed",
};

export const byUrgency = (a: { state: ClaimState }, b: { state: ClaimState }): number =>
  Object.keys(STATES).indexOf(a.state) - Object.keys(STATES).indexOf(b.state);

export const stateInWords = (state: ClaimState): string => t(STATES[state]);

function wordsFor(claim: Claim): string[] {
  const language = inLanguage({ en: "en", ja: "ja" } as const);
  const earlier = claim.state === "outdated" && t("On earlier code: {state}", { state: stateInWords(claim.was) });
  const asRun = { ...claim, state: claim.was };
  return [
    [stateInWords(claim.state), earlier, gistOf(asRun, language)].filter(Boolean).join(" · "),
    ...detailsOf(asRun, language),
  ];
}

export const Checks = ({ claims }: { claims: Claim[] }) => (
  <ul class="facts">
    {claims.toSorted(byUrgency).map((claim) => (
      <li>
        <Mark state={claim.state} />
        <span>
          {claim.rule}
          {claim.folder && ` (${claim.folder})`}
          {wordsFor(claim).map((line) => (
            <small>{line}</small>
          ))}
        </span>
      </li>
    ))}
  </ul>
);
