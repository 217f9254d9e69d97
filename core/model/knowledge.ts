// A knowledge file's front matter, and the search index as it is stored.

import * as z from "zod/mini";
import { listOf, Name, Switch } from "./typed.ts";

/** A site generator may keep a mapping under one of these keys. That is read as empty. */
const textOf = (value: unknown): string =>
  Array.isArray(value) ? value.map(textOf).join(", ") : typeof value === "object" ? "" : String(value ?? "");
const Text = z.optional(z.pipe(z.unknown(), z.transform(textOf)));

/** Other keys pass, since a site generator may read the same file. */
export const PageHeader = z.object({
  title: Text,
  summary: Text,
  description: Text,
  tags: Text,
  keywords: Text,
  stages: z.optional(listOf(Name)),
  always: z.optional(Switch),
  source_digest: Text,
});

export type PageHeader = z.output<typeof PageHeader>;

export const Index = z.object({
  size: z.number(),
  /** The mean number of terms in each field. */
  averages: z.record(z.string(), z.number()),
  /**
   * A line for each term: the term, a space, then for each document its distance from the last and a frequency. Each
   * character is one byte of UTF-8, so a large index can be stored as Latin-1 and loaded without decoding.
   */
  postings: z.string(),
});
export type Index = z.infer<typeof Index>;
