// The caches of the catalogue and of the search.

import * as z from "zod/mini";
import { Index } from "../core/model/knowledge.ts";
import { objectValidator } from "../core/validator.ts";
import type { Facts } from "./page.ts";

/** Items are not validated: only this release wrote them, and checking thousands would cost more than the search. */
const cachedList = <Item>() => z.array(z.unknown() as z.ZodMiniType<Item>);

export const Known = objectValidator({ keys: cachedList<string>(), facts: cachedList<Facts>() });

/** The first line of a segment's cache file. */
export const SegmentHeader = objectValidator({
  keys: cachedList<string>(),
  /** For each file, how many passages it has, and a line for each: `first last heading`. */
  counts: cachedList<number>(),
  outlines: cachedList<string>(),
  files: Index,
  passages: Index,
  lengths: z.tuple([z.number(), z.number()]),
});
