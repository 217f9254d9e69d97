// Several globs on a line with no commas between them, where a space may also be part of a path.

/** A space between braces belongs to its glob. */
export const wordsOfGlobs = (text: string): string[] =>
  (text.match(/(?:\{[^{}]*\}|[^\s;])+/g) ?? []).filter((word) => !/^(?:and|or|[&|])$/.test(word));

const endsAGlob = (word: string) => /\*[^/]*$|\/$/.test(word);

/** `lib/** src/**` is two globs, and `docs/My Notes/**` is one. */
export function splitAtSpaces(text: string): string[] {
  const words = wordsOfGlobs(text);
  const areApart = words.slice(1).every((word, before) => /^[*!]/.test(word) || endsAGlob(words[before] ?? ""));
  return words.length > 1 && areApart ? words : [text];
}
