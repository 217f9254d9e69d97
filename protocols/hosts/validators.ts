// The values that any host may put in a tool call.
import * as z from "zod/mini";
import { validator } from "../../core/validator.ts";
import { fields, maybe, text } from "./schema.ts";

export const Questions = validator(
  z.array(z.object({ question: z.string(), options: maybe(z.array(z.object({ label: z.string() }))) })),
);

export const MaybeText = validator(text);
export const MaybeFields = validator(fields);
export const FieldsList = validator(z.array(fields));
