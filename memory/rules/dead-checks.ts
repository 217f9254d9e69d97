// Checks that are well formed and can still never fire, whatever the code.
import { patternParts } from "../../core/checks/pattern.ts";
import type { Check } from "../../core/model/checks.ts";
import { oneLine } from "../../core/text/phrases.ts";

const OUTSIDE_THE_CODE = /^(?:\.\.|~|[a-z]:)[\\/]|^aidlc\//i;

export function whyDead({ kind, value, in: globs }: Check): { cause: string; fix: string } | undefined {
  const outside = globs.find((glob) => OUTSIDE_THE_CODE.test(glob));
  if (outside) {
    return {
      cause: `checks see only the project's code, and ${oneLine(outside)} is outside it`,
      fix: "Name files from the project's root, outside aidlc/.",
    };
  }
  if (kind === "run") return undefined;
  const skeleton = skeletonOf(patternParts(value).body);
  if (/\$\w|\w\^/.test(skeleton)) {
    return {
      cause: "it wants text beyond the end or the start of a line",
      fix: "Write \\$ or \\^ for the sign itself.",
    };
  }
  if (kind === "forbid" && skeleton.includes("\n")) {
    return { cause: "it wants a line break, and forbid sees one line at a time", fix: "Match a single line." };
  }
  return undefined;
}

/**
 * What a match cannot do without. Whatever is optional, or is one of several things, becomes `.`, so a pattern is
 * called dead only when that is certain.
 */
function skeletonOf(source: string): string {
  let skeleton = source
    .replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, (atom) => (atom === "\\n" ? "\n" : /^\\[^\w\s]$/.test(atom) ? "x" : "."))
    .replace(/[^()|](?:[?*]|\{0[,\d]*\})/gs, ".");
  for (let before = ""; before !== skeleton; ) {
    before = skeleton;
    skeleton = skeleton.replace(/\([^()]*\)/g, ".");
  }
  return skeleton;
}
