import { orNothing } from "../errors.ts";

/** Undefined for a text that is not JSON. Check the result with a schema. */
export const jsonIn = (text: string): unknown => orNothing(() => JSON.parse(text));
