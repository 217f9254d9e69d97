// What the record keeps of texts that other people wrote on a forge or in a file.
import * as z from "zod/mini";

export const Ticket = z.object({
  /** What tells it from every other ticket: `host/owner/repository#12`, or a file's path. */
  id: z.string(),
  /** What people call it here: `#12`, `owner/repository#12` or a file's path. */
  name: z.string(),
  /** Absent for a file. */
  url: z.optional(z.string()),
  title: z.string(),
  /** The body, and then the comments. */
  text: z.string(),
});
export type Ticket = z.infer<typeof Ticket>;

/** The tickets that a request names. `request` is what the person said, with no word of the tickets in it. */
export const Tickets = z.object({ request: z.string(), read: z.array(Ticket) });
export type Tickets = z.infer<typeof Tickets>;

/** An unresolved review thread. `id` is `T1`, `T2` and so on, and no two in one intent have the same. */
export const Thread = z.object({
  id: z.string(),
  /** Absent for a thread about the pull request as a whole. */
  path: z.optional(z.string()),
  line: z.optional(z.number()),
  /** The line has changed since the comment, so its number is that of an earlier commit. */
  outdated: z.optional(z.boolean()),
  text: z.string(),
});
export type Thread = z.infer<typeof Thread>;

/** What the agent says that it did about the thread `id`. */
export const Account = z.object({ id: z.string(), note: z.string() });
export type Account = z.infer<typeof Account>;
