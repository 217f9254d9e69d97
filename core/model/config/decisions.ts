import * as z from "zod/mini";
import { listOf, oneOf } from "../typed.ts";

const Folder = z
  .string()
  .check(z.regex(/^(?![\\/]|[a-z]:|(?:.*[\\/])?\.\.(?:[\\/]|$))\S/i, "must be a folder inside the project"));

export const DecisionsConfig = z.strictObject({
  /** Beside the usual ones. */
  folders: z._default(listOf(Folder), []),
  /** Globs of files that only look like records. */
  ignore: z._default(listOf(z.string()), []),
  /** What happens before the first edit to a file that a record governs. */
  before_edit: z._default(
    z.pipe(
      z.transform((value: unknown) => (value === false ? "off" : value)),
      oneOf(["tell", "demand", "off"]),
    ),
    "tell",
  ),
});
export type DecisionsConfig = z.output<typeof DecisionsConfig>;
