// What a generator made, in a form that can be compared with the project's files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/digest.ts";
import { orNothing } from "../../core/errors.ts";
import { listedByGit } from "../../core/files/git.ts";
import { globMatcher } from "../../core/text/globs.ts";

/** Line ends are left out, since git may have converted them. Returns nothing if there is no such file. */
export const digestOfMade = (root: string, path: string): string | undefined =>
  orNothing(() => sha256(readFileSync(join(root, path), "latin1").replaceAll("\r\n", "\n")));

/** The digest of each file under the globs, by its path. */
export const digestsOfMade = (root: string, globs: readonly string[]): Record<string, string> =>
  Object.fromEntries(
    (listedByGit(root) ?? []).filter(globMatcher(globs)).flatMap((path) => {
      const digest = digestOfMade(root, path);
      return digest ? [[path, digest]] : [];
    }),
  );
