// A local cache whose keys are digests of content, so an entry is never outdated. Losing one costs only time or detail.
import type * as z from "zod/mini";
import { attempt } from "../errors.ts";
import { LOCAL } from "../layout.ts";
import { readJson } from "./read.ts";
import { writeFile } from "./write.ts";

export class Cache<T> {
  constructor(
    private readonly root: string,
    private readonly topic: string,
    private readonly schema: z.ZodMiniType<T>,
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
