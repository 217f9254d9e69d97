// Taking aidlc out of a file cannot know that the team had an empty list there, or no final line break. The receipt
// keeps that difference, which applies for as long as the team's part of the file is what it was.

import { diffChars } from "diff";
import { sha256 } from "../../core/digest.ts";
import { eolOf, withEol } from "../../core/text/encoding.ts";
import type { Remainder } from "./receipt.ts";

const nameOf = (text: string) => sha256(text).slice(0, 12);

/** Nothing if `stripped` already is the original. An empty text stands for no file, so an empty file needs one. */
export function remainderOf(stripped: string, original: string | undefined): Remainder | undefined {
  if (original === undefined || (stripped === original && original !== "")) return undefined;
  const steps = diffChars(stripped, original).map(({ value, added, removed }) =>
    added ? value : removed ? -value.length : value.length,
  );
  return { of: nameOf(stripped), steps };
}

/** Nothing where there was no file. Git may have changed the line ends since, on the way to another checkout. */
export function restore(stripped: string, remainder: Remainder | undefined): string | undefined {
  const forms = [stripped, withEol(stripped, "\n"), withEol(stripped, "\r\n")];
  const base = forms.find((form) => nameOf(form) === remainder?.of);
  if (base === undefined || !remainder) return stripped || undefined;
  let [text, offset] = ["", 0];
  for (const step of remainder.steps) {
    text += typeof step === "string" ? step : base.slice(offset, offset + Math.max(step, 0));
    if (typeof step === "number") offset += Math.abs(step);
  }
  return base === stripped ? text : withEol(text, eolOf(stripped));
}
