import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { orNothing } from "../errors.ts";
import { LOCAL } from "../layout.ts";
import { withLock } from "./lock.ts";
import { readBytes } from "./read.ts";
import { writeFile } from "./write.ts";

export const KEY_FILE = `${LOCAL}/key`;

export const randomHex = (length: number): string => randomBytes(length).toString("hex").slice(0, length);

/** Made on first use, and again if it is lost or damaged. */
function localRandom(root: string, path: string, length: number): string {
  const stored = () => {
    const text = readBytes(root, path)?.toString();
    return text?.length === length ? text : undefined;
  };
  const make = () => {
    const value = randomHex(length);
    writeFile(root, path, value, 0o600);
    return value;
  };
  return stored() ?? withLock(root, "secrets", () => stored() ?? make());
}

/** Losing it costs nothing but the tokens in flight, which `aidlc next` issues again. */
export const signingKey = (root: string): Uint8Array => Buffer.from(localRandom(root, KEY_FILE, 64));

export const isKeyExposed = (root: string): boolean =>
  process.platform !== "win32" && ((orNothing(() => statSync(join(root, KEY_FILE)).mode) ?? 0) & 0o077) !== 0;

export const checkoutId = (root: string): string => localRandom(root, `${LOCAL}/checkout`, 8);
