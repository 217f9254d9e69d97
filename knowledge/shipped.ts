// The library that comes with the package. It is read when bundling, so that no stage has to walk or parse it.
import { sha256 } from "../core/digest.ts";
import { bundledData, readShipped, shippedLocation } from "../core/files/shipped.ts";
import type { CataloguedFile } from "./catalogue.ts";
import { findShipped } from "./walk.ts";

type Listed = Omit<CataloguedFile, "location">;

/** @public to the bundler, which saves the result as `library.json`. */
export async function readLibrary(): Promise<Listed[]> {
  const { factsOf } = await import("./page.ts");
  const entries = findShipped().map(async (file) => {
    const { path, origin, audience, bytes } = file;
    // The key depends on the content, so that installing the same release again outdates no index.
    const key = sha256(path + readShipped(path)).slice(0, 16);
    return { path, origin, audience, bytes, key, facts: await factsOf(file) };
  });
  return Promise.all(entries);
}

export async function shippedEntries(): Promise<CataloguedFile[]> {
  const listed = (bundledData("library") as Listed[] | undefined) ?? (await readLibrary());
  return listed.map((entry) => Object.assign(entry, { location: shippedLocation(entry.path) }));
}
