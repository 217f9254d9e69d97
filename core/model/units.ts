// The block of YAML in which a document lists the units.

import * as z from "zod/mini";
import { listOf, Name } from "./typed.ts";

const UnitName = z.pipe(
  z.transform((value: unknown): unknown => (typeof value === "number" ? String(value) : value)),
  Name,
);

export const UnitList = z.object({
  units: z._default(z.array(z.looseObject({ name: UnitName, depends_on: z.nullish(listOf(UnitName)) })), []),
});
