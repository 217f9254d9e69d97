import { MASK } from "../secrets/texts.ts";

const FILLER = new Set("a an and at by for fix in is it of on please the this that to with".split(" "));
const LABEL_LENGTH = 24;

/** `<YYMMDD>-<label>-<suffix>`. The label is short because the id is part of every output path that a model reads. */
export function intentId(request: string, date: Date, suffix: string): string {
  const day = [date.getFullYear() % 100, date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("");
  const opening = request.slice(0, 400).replaceAll(MASK, " ").normalize("NFKC").toLowerCase();
  // Compiling the Unicode classes takes milliseconds.
  const pattern = /^[\s -~]*$/.test(opening) ? /[a-z\d]+/g : /[\p{L}\p{M}\p{N}]+/gu;
  const words = (opening.match(pattern) ?? []).filter((each) => !FILLER.has(each));
  let label = [...(words[0] ?? "work")].slice(0, LABEL_LENGTH).join("");
  for (const word of words.slice(1)) {
    if (label.length + word.length >= LABEL_LENGTH) break;
    label += `-${word}`;
  }
  return `${day}-${label}-${suffix}`;
}
