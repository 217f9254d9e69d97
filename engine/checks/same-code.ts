// A file that a check's own command writes, such as a coverage report, must not outdate that check's result.
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { Text, TextList } from "../../core/validators.ts";

export class SameCode {
  /** Maps the digest of a tree that a command left behind to the digest that it had before. */
  private readonly originals: Cache<string>;

  constructor(private readonly root: string) {
    this.originals = new Cache(root, "same-code", Text);
  }

  original(tree: string): string {
    return this.originals.get(tree) ?? tree;
  }

  /**
   * Notes the files that changed during a run. Unless the command plainly wrote them, a person may have edited them
   * meanwhile, so they count as the command's output only once three runs in a row have changed the same ones.
   */
  noteRun(command: string, before: string, after: string, touched: readonly string[], isPlainlyOwn: boolean): void {
    const [history, files] = [new Cache(this.root, "touched", TextList), digestOf(touched)];
    const recent = history.put(digestOf(command), [files, ...(history.get(digestOf(command)) ?? [])].slice(0, 3));
    const isOutput = isPlainlyOwn || recent.filter((each) => each === files).length === 3;
    if (isOutput) this.noteOutput(before, after);
  }

  noteOutput(before: string, after: string): void {
    if (after !== before) this.originals.put(after, this.original(before));
  }
}
