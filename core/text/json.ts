import { orNothing } from "../errors.ts";

/** Undefined for a text that is not JSON. Check the result with a schema. */
export const jsonIn = (text: string): unknown => orNothing(() => JSON.parse(text));

export type Fields = Record<string, unknown>;

/** For reading another program's JSON by hand. Anything but an object has no fields. */
export const fieldsOf = (value: unknown): Fields =>
  typeof value === "object" && value !== null ? (value as Fields) : {};
