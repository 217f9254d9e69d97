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
