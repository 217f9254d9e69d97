// Finds earlier texts of a document by digest. The log holds only the digest, so the text comes from a cache or git.

import { digestOf, digestOfText } from "../../core/digest.ts";
import { attempt } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { askGit, git } from "../../core/files/git.ts";
import { peekText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import type { FileDigest } from "../../core/model/events.ts";
import { withoutBom } from "../../core/text/encoding.ts";
import { digestOfWording } from "../../core/unformatted.ts";
import { Text } from "../../core/validators.ts";

const MOST_COMMITS = 40;

const keptIn = (root: string) => new Cache(root, "shown", Text);
const withPlainEnds = (text: string) => withoutBom(text).replaceAll("\r\n", "\n");

const isVersion = (text: string, { path, digest }: FileDigest) =>
  digestOfWording(path, text) === digest || digestOfText(text) === digest;

export function textNow(root: string, path: string): string {
  return withPlainEnds(peekText(root, path, LIMITS.document) ?? "");
}

export function keepTexts(root: string, documents: readonly FileDigest[]): void {
  for (const { path, digest } of documents) {
    const text = textNow(root, path);
    if (isVersion(text, { path, digest })) keptIn(root).put(digestOf([path, digest]), text);
  }
}

/** Undefined if the file has changed, this checkout never showed that version, and no commit has it. */
export function textAsOf(root: string, { path, digest }: FileDigest): string | undefined {
  const [kept, key] = [keptIn(root), digestOf([path, digest])];
  const known = kept.get(key);
  if (known !== undefined) return known;
  const now = textNow(root, path);
  if (isVersion(now, { path, digest })) return now;
  const log = ["log", "--no-show-signature", `--max-count=${MOST_COMMITS}`, "--format=%H", "--", `:(literal)${path}`];
  for (const commit of askGit(root, log)?.split("\n") ?? []) {
    const text = attempt(() => git(root, ["cat-file", "blob", `${commit}:./${path}`])).value;
    if (text !== undefined && isVersion(text, { path, digest })) return kept.put(key, withPlainEnds(text));
  }
  return undefined;
}
