// A shared checkout as it would be without one intent's lines. What fails there too is not that intent's doing.

import { summarizeCode } from "../../core/changes/ownership.ts";
import { type FilePatch, textBefore } from "../../core/changes/patch.ts";
import { locatedIn } from "../../core/changes/turns.ts";
import { peekText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Overlay } from "./base-copy.ts";
import { changedPathsOf } from "./verdict.ts";

const isSame = (one: FilePatch, other: FilePatch) => summarizeCode([one]).patch_id === summarizeCode([other]).patch_id;

/** A file from which the intent's lines cannot be taken out for certain stays as the base has it. */
export function othersWorkIn(root: string, whole: FilePatch[], own: FilePatch[]): Overlay | undefined {
  const ownPaths = new Set(changedPathsOf(own));
  const paths = changedPathsOf(whole.filter(({ path, oldPath }) => !ownPaths.has(path) && !ownPaths.has(oldPath)));
  const texts = own.flatMap((patch) => {
    const all = whole.find(({ path }) => path === patch.path);
    const located = all && patch.marks.length === 0 && !isSame(all, patch) && locatedIn(all, patch);
    const text = located && peekText(root, patch.path, LIMITS.document);
    return located && text ? [[patch.path, textBefore(located, text)]] : [];
  });
  return paths.length + texts.length > 0 ? { paths, texts: Object.fromEntries(texts) } : undefined;
}
