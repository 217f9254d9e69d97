// A token is an HS256 JWS with a detached payload (RFC 7797). Only a part marker and the signature travel, which keeps
// it short enough for a model to copy.
import { JWSSignatureVerificationFailed } from "jose/errors";
import { FlattenedSign } from "jose/jws/flattened/sign";
import { flattenedVerify } from "jose/jws/flattened/verify";

/** What a token stands for. The engine works this out again to check a token, so none of it travels. */
export interface Claims {
  intent: string;
  stage: string;
  state: "delivering" | "running" | "reviewing";
  attempt: number;
  bundle: string;
  /** The frozen graph and, while rules are delivered, which files go to which context. */
  route: string;
  /** The part that the token asks for. One past the last asks for `run-stage`; a report token has none. */
  part?: number;
}

/** The signature covers the header as JSON, so the order of these keys must stay. */
const HEADER = { alg: "HS256", b64: false, crit: ["b64"] };

/** Base64 has four spellings of the last letter of 32 bytes. Only the one that `signToken` writes is accepted. */
const SIGNATURE = /^[\w-]{42}[AEIMQUYcgkosw048]$/;

const payloadOf = ({ intent, stage, state, attempt, bundle, route, part }: Claims) =>
  Buffer.from(JSON.stringify([intent, stage, state, attempt, bundle, route, part]));

/** It starts with a letter, so that a signature that starts with a dash is not read as a flag. */
const prefixOf = ({ part }: Claims) => (part === undefined ? "r." : `p${part}.`);

export async function signToken(key: Uint8Array, claims: Claims): Promise<string> {
  const { signature } = await new FlattenedSign(payloadOf(claims)).setProtectedHeader(HEADER).sign(key);
  return prefixOf(claims) + signature;
}

export async function isTokenFor(key: Uint8Array, claims: Claims, token: string): Promise<boolean> {
  const signature = token.slice(prefixOf(claims).length);
  if (!token.startsWith(prefixOf(claims)) || !SIGNATURE.test(signature)) return false;
  const header = Buffer.from(JSON.stringify(HEADER)).toString("base64url");
  try {
    await flattenedVerify({ protected: header, payload: payloadOf(claims), signature }, key);
    return true;
  } catch (error) {
    if (error instanceof JWSSignatureVerificationFailed) return false;
    throw error;
  }
}

/** The part that a continue token claims to ask for. */
export function partOf(token: string): number | undefined {
  const digits = /^p(\d{1,6})\./.exec(token)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
