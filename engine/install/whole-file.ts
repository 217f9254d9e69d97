import { eolOf, withEol } from "../../core/text/encoding.ts";
import type { WholeFile } from "../../protocols/hosts/install/wants.ts";
import { hasIntactSeal } from "../../protocols/hosts/sealed.ts";
import { type Change, type Edited, fingerprint } from "./edit.ts";

export function editWholeFile({ text, wanted: [wanted], known, added, force }: Change<WholeFile>): Edited {
  const unedited = [...(added?.file ?? []), ...known.map((file) => fingerprint(file.text))];
  const isOurs = text === "" || unedited.includes(fingerprint(text)) || hasIntactSeal(text);
  if (isOurs || (force && (wanted || added))) {
    if (!wanted) return { text: "", added: {}, clashes: [] };
    return { text: withEol(wanted.text, eolOf(text)), added: { file: [fingerprint(wanted.text)] }, clashes: [] };
  }
  if (!wanted) return { text, added: {}, clashes: added ? ["it was edited"] : [] };
  if (!added) return { text, added: {}, clashes: ["it differs from this release's"] };
  const isSameRelease = added.file?.includes(fingerprint(wanted.text));
  return { text, added, clashes: [isSameRelease ? "it was edited" : "it was edited, and this release changes it too"] };
}
