// Remembers the tree on which each command last passed, so that a hook can hold a `before` without running anything.
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { checkoutId } from "../../core/files/secrets.ts";
import { digestOfTree } from "../../core/files/snapshot.ts";
import { Text } from "../../core/validators.ts";
import { SameCode } from "./same-code.ts";

const passes = (root: string) => new Cache(root, "passed", Text);

/** The checkout's random id keeps a pass that someone committed from counting. */
const markOf = (root: string, code: string) => digestOf([checkoutId(root), code]);

/** `code` is the digest of the tree on which the command passed. Without it, the command has failed. */
export function notePass(root: string, command: string, code: string | undefined): void {
  passes(root).put(digestOf(command.trim()), code ? markOf(root, code) : "");
}

/** Whether the engine saw the command pass in the project's root, on the tree as it is. */
export async function hasPassed(root: string, command: string): Promise<boolean> {
  const mark = passes(root).get(digestOf(command.trim()));
  return Boolean(mark) && mark === markOf(root, new SameCode(root).original(await digestOfTree(root)));
}
