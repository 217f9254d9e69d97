// A local cache whose keys are digests of content, so an entry is never outdated. Losing one costs only time or detail.
import { attempt } from "../errors.ts";
import { LOCAL } from "../layout.ts";
import type { Validator } from "../validator.ts";
import { readJson } from "./read.ts";
import { writeFile } from "./write.ts";

export class Cache<T> {
  constructor(
    private readonly root: string,
    private readonly topic: string,
    private readonly schema: Pick<Validator<T>, "safeParse">,
  ) {}

  get(digest: string): T | undefined {
    return readJson(this.root, this.fileFor(digest), this.schema);
  }

  put(digest: string, value: T): T {
    attempt(() => writeFile(this.root, this.fileFor(digest), JSON.stringify(value)));
    return value;
  }

  private fileFor(digest: string): string {
    return `${LOCAL}/cache/${this.topic}/${digest.replace(/\W/g, "").slice(0, 32)}.json`;
  }
}

/** Stands in for a validator where aidlc itself wrote the cache, so that a look at its outline is enough. */
export const guard = <T>(accepts: (input: unknown) => boolean): Pick<Validator<T>, "safeParse"> => ({
  safeParse: (input) => (accepts(input) ? { success: true, data: input as T } : { success: false }),
});
