import { createHash, hash } from "node:crypto";
import { withoutBom } from "./text/encoding.ts";

/** `hash`, which spares building a stream, came with Node 20.12. */
export const sha256 = (content: string | Uint8Array): string =>
  hash?.("sha256", content) ?? createHash("sha256").update(content).digest("hex");

/** Names a structured value. Callers build it with a fixed key order. */
export const digestOf = (value: unknown, length = 64): string => sha256(JSON.stringify(value)).slice(0, length);

/** A name for a short value that needs no `node:crypto`, whose loading is a tenth of a hook. FNV-1a: it proves nothing. */
export function shortNameOf(value: unknown): string {
  let name = 0xcbf29ce484222325n;
  for (const letter of JSON.stringify(value)) {
    name = BigInt.asUintN(64, (name ^ BigInt(letter.codePointAt(0) ?? 0)) * 0x100000001b3n);
  }
  return name.toString(16);
}

/** The same for every way that an editor or a checkout may save the same text. */
export const digestOfText = (text: string): string => sha256(withoutBom(text).replace(/\r\n?/g, "\n"));
