import { type FilePatch, notesOnMode, type PatchLine } from "./patch.ts";

/** A diff for people to read. Other people's lines have been taken out, so it is not meant to be applied. */
export function renderPatch(patch: FilePatch): string {
  const { path, oldPath, hunks, marks, lost } = patch;
  const has = (sign: string) => marks.some((mark) => mark.sign === sign && mark.text === "exists");
  return [
    `--- ${has("+") ? "/dev/null" : `a/${oldPath}`}`,
    `+++ ${has("-") ? "/dev/null" : `b/${path}`}`,
    ...new Set(marks.flatMap(({ sign, text }) => (text === "exists" ? [] : `(${describeMark(sign, text)})`))),
    ...notesOnMode(patch).map((note) => `(${note})`),
    ...(lost ? [`(${lost} of the changes made before this intent started are gone; their text was not kept)`] : []),
    ...hunks.flatMap(renderHunk),
  ].join("\n");
}

const describeMark = (sign: string, text: string) =>
  text.startsWith("binary") ? "binary" : `${sign === "-" ? "was " : ""}${text}`;

const CONTEXT = 3;

function renderHunk(hunk: PatchLine[]): string[] {
  const nearChange = (index: number) =>
    hunk.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some(({ sign }) => sign !== " ");
  return hunk.flatMap((line, index) => {
    if (!nearChange(index)) return [];
    const opens = index === 0 || !nearChange(index - 1);
    return [...(opens ? [`@@ line ${Math.max(line.number, 1)} @@`] : []), line.sign + line.text];
  });
}
