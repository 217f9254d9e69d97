// That the work adds no credential. A finding gives the place and the kind, and never the credential itself.
import { digestOf } from "../../core/digest.ts";
import { placeOf } from "../../core/errors.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { credentialsAdded } from "./added-credentials.ts";
import { type Fault, judge, type Proof, type Trial } from "./trial.ts";

/** The name of this check in the record. */
const NO_CREDENTIALS = "no credentials";

/** It has no result where nothing is found, so that it adds nothing to a gate. */
export function proveNoSecrets(
  { root, patches = [], waivers }: Pick<Trial, "root" | "patches" | "waivers">,
  documents: readonly string[],
): Proof {
  const faults = credentialsAdded(root, patches, documents).map(
    ({ file, line, kind, value }): Fault => ({
      // A formatter may indent a key anew, which must not void its waiver.
      ids: [digestOf(["credential", file, value.replace(/\s/g, "")], 12)],
      label: `${placeOf(oneLine(file, 300), line)} (${kind})`,
      heading: "A credential would be committed",
      finding: { code: "SECRET_FOUND", rule: NO_CREDENTIALS, file, line },
    }),
  );
  return faults.length > 0 ? judge({ waivers }, { rule: NO_CREDENTIALS }, faults) : { results: [], findings: [] };
}
