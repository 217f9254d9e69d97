// What a check's own command writes, such as a coverage file, is no edit. Trees that differ only in that are the same code.
import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";

export class SameCode {
  /** From a tree as a command left it to the tree as it was before. */
  private readonly originals: Cache<string>;

  constructor(private readonly root: string) {
    this.originals = new Cache(root, "same-code", z.string());
  }

  original(tree: string): string {
    return this.originals.get(tree) ?? tree;
  }

  /**
   * Unless the files that changed during a run are plainly the command's own doing, someone may have edited meanwhile.
   * They then count as the command's only once three runs in a row change the same ones.
   */
  noteRun(command: string, before: string, after: string, touched: readonly string[], isPlainlyOwn: boolean): void {
    const [history, files] = [new Cache(this.root, "touched", z.array(z.string())), digestOf(touched)];
    const recent = history.put(digestOf(command), [files, ...(history.get(digestOf(command)) ?? [])].slice(0, 3));
    const isOwnDoing = isPlainlyOwn || recent.filter((each) => each === files).length === 3;
    if (isOwnDoing) this.noteOwnDoing(before, after);
  }

  noteOwnDoing(before: string, after: string): void {
    if (after !== before) this.originals.put(after, this.original(before));
  }
}
