// Removes secrets and personal paths from tool output and notes, before they are written to a file.
import { homedir } from "node:os";
import { maskCredentials } from "../../core/files/mask.ts";
import { holdsOneOf, maskFormsEagerly } from "../../core/secrets/forms.ts";
import { withoutColours } from "../../core/text/colours.ts";
import { oneLine } from "../../core/text/phrases.ts";

const HOME_FOLDER =
  /(?<![\w.~])(?:(?:\/var|\/mnt\/[a-z]|\/[a-z])?\/(?:home|Users)\/[^\s/:'"`)]+|\/root\b)|\b[A-Za-z]:[\\/]+[Uu]sers[\\/]+(?:[^\\/:'"\n]+(?=[\\/])|\w+)/g;

/** More than is ever kept, so that a secret is seen whole before the text is cut. */
const MOST_READ = 8000;

/** Removes secrets, by their form or as values of this process's variables, and paths that name a person. */
export function scrub(root: string, text: string): string {
  let clean = maskCredentials(withoutColours(text));
  clean = clean.replaceAll(`${root}/`, "").replaceAll(`${root}\\`, "");
  // A sibling such as `shop-2` only begins like the root.
  clean = clean.replaceAll(root, (_, at, whole) => (/[\w-]/.test(whole.charAt(at + root.length)) ? root : "."));
  const home = clean.includes("/") ? homedir() : "";
  if (home.length > 1) clean = clean.replaceAll(`${home}/`, "~/");
  if (holdsOneOf(clean, ["/home/", "users", "/root"])) clean = clean.replace(HOME_FOLDER, "~");
  return maskFormsEagerly(clean);
}

export const scrubLine = (root: string, text: string, budget: number): string =>
  oneLine(scrub(root, text.slice(0, MOST_READ)), budget);
