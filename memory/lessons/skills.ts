import { posix } from "node:path";
import { attempt } from "../../core/errors.ts";
import { findEntry } from "../../core/files/read.ts";
import { peekFolder } from "../../core/files/walk.ts";

/** The project's skills by name. They lie beside `ownFile`, aidlc's own, which is left out. */
export function skillFiles(root: string, ownFile: string): Map<string, string> {
  const folder = posix.dirname(posix.dirname(ownFile));
  return new Map(
    peekFolder(root, folder).flatMap(({ name }) => {
      // Skills are often links to a folder outside the project, which is not ours to read or to change.
      const found = attempt(() => findEntry(root, `${folder}/${name}`, posix.basename(ownFile)));
      return found.problem || !found.value || found.value === ownFile ? [] : [[name, found.value] as const];
    }),
  );
}
