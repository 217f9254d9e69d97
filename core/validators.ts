// Plain JSON, the links of a log, and what core/files/ stores.

import * as z from "zod/mini";
import { Settings } from "./model/config.ts";
import { LOG_FORMAT } from "./model/terms.ts";
import { objectValidator, type Valid, validator } from "./validator.ts";

export const Text = validator(z.string());
export const TextList = validator(z.array(z.string()));
export const TextsByKey = validator(z.record(z.string(), z.string()));

export const FrozenSettings = validator(Settings);

export const Link = objectValidator({
  v: z.literal(LOG_FORMAT),
  seq: z.number(),
  at: z.string(),
  prev: z.array(z.string()),
});

/** The file that this checkout last wrote, and how things stood then. */
export const Cursor = objectValidator({ file: z.string(), head: z.string(), bytes: z.number() });

/** For each file and line, how many more times the line is there than in the base. */
const Tally = z.record(z.string(), z.record(z.string(), z.number()));
export type Tally = z.infer<typeof Tally>;

/** What differed from the base when an intent started. */
export const Baseline = objectValidator({
  all: Tally,
  committed: Tally,
  /** Absent after a start on the trunk. `commits` and `paths` are those that the branch already had. */
  branch: z.optional(
    z.object({
      head: z.string().check(z.regex(/^[0-9a-f]{40,64}$/)),
      commits: z.array(z.string()),
      paths: z.array(z.string()),
    }),
  ),
});
export type Baseline = Valid<typeof Baseline>;

export const KeptTree = objectValidator({ key: z.string(), digest: z.string() });
