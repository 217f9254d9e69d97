// A tally is a local file of JSON lines that parallel hooks append to without a lock. Unlike a log, it may lose a line.
import { appendFileSync } from "node:fs";
import { jsonIn } from "../text/json.ts";
import type { Validator } from "../validator.ts";
import { readBytes } from "./read.ts";
import { prepare } from "./write.ts";

export const addToTally = (root: string, path: string, entries: readonly object[]): void =>
  addLinesToTally(
    root,
    path,
    entries.map((entry) => JSON.stringify(entry)),
  );

export function addLinesToTally(root: string, path: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  try {
    appendFileSync(prepare(root, path), `${lines.join("\n")}\n`);
  } catch {
    // Failing to count something must not make the hook or the command fail.
  }
}

export function readTally<T>(root: string, path: string, schema: Pick<Validator<T>, "safeParse">): T[] {
  const lines = (readBytes(root, path)?.toString() ?? "").split("\n");
  return lines.flatMap((line) => schema.safeParse(jsonIn(line)).data ?? []);
}
