import { createHash, hash } from "node:crypto";
import { withoutBom } from "./text/encoding.ts";

/** Uses the faster `hash` where it exists, which is from Node 20.12. */
export const sha256 = (content: string | Uint8Array): string =>
  hash?.("sha256", content) ?? createHash("sha256").update(content).digest("hex");

/** The digest of a structured value. Callers must build the value with a fixed key order. */
export const digestOf = (value: unknown, length = 64): string => sha256(JSON.stringify(value)).slice(0, length);

/** An FNV-1a hash, for cache keys only. It avoids `node:crypto`, whose loading takes a tenth of a hook's time. */
export function shortNameOf(value: unknown): string {
  let name = 0xcbf29ce484222325n;
  for (const letter of JSON.stringify(value)) {
    name = BigInt.asUintN(64, (name ^ BigInt(letter.codePointAt(0) ?? 0)) * 0x100000001b3n);
  }
  return name.toString(16);
}

/** A digest that ignores the BOM and line ends, which an editor or a checkout may change. */
export const digestOfText = (text: string): string => sha256(withoutBom(text).replace(/\r\n?/g, "\n"));
