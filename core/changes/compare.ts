import { createTwoFilesPatch } from "diff";

/** A unified diff from a file's text of `then` to that of now or, without both or in too long a time, a sentence. */
export function compareTexts(path: string, then: string, before?: string, now?: string): string {
  const patch =
    before !== undefined &&
    now !== undefined &&
    createTwoFilesPatch(path, path, before, now, then, "now", { timeout: 500 });
  return patch ? patch.slice(patch.indexOf("---")).trimEnd() : `${path} changed, and cannot be compared here.`;
}
