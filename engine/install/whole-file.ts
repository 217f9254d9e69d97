import { eolOf, withEol } from "../../core/text/encoding.ts";
import { hasIntactSeal } from "../../protocols/hosts/host-file.ts";
import type { WholeFile } from "../../protocols/hosts/install/resources.ts";
import { type Change, type Edited, fingerprint, wordingPrint } from "./edit.ts";

/** Where a receipt has no print of the wording: all that a formatter usually does to these files is to add a blank line. */
const isSealed = (text: string) => hasIntactSeal(text) || hasIntactSeal(text.replace(/(\n---\r?\n)\r?\n/, "$1"));

export function editWholeFile({ path, text, wanted: [wanted], known, added, force }: Change<WholeFile>): Edited {
  const printsOf = (each: string) => [fingerprint(each), wordingPrint(path, each)];
  const unedited = [...(added?.file ?? []), ...known.flatMap((file) => printsOf(file.text))];
  const isOurs = text === "" || printsOf(text).some((print) => unedited.includes(print)) || isSealed(text);
  if (isOurs || (force && (wanted || added))) {
    if (!wanted) return { text: "", added: {}, clashes: [] };
    // The project's layout stays for as long as the words are this release's.
    const isCurrent = !force && wordingPrint(path, text) === wordingPrint(path, wanted.text);
    return {
      text: isCurrent ? text : withEol(wanted.text, eolOf(text)),
      added: { file: printsOf(wanted.text) },
      clashes: [],
    };
  }
  if (!wanted) return { text, added: {}, clashes: added ? ["it was edited"] : [] };
  if (!added) return { text, added: {}, clashes: ["it differs from this release's"] };
  const isSameRelease = added.file?.includes(fingerprint(wanted.text));
  return { text, added, clashes: [isSameRelease ? "it was edited" : "it was edited, and this release changes it too"] };
}
