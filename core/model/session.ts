// What a session holds on to from one command to the next.

import * as z from "zod/mini";
import { Route } from "./route.ts";

export const Work = z.object({ request: z.string(), space: z.string(), route: Route });
export type Work = z.infer<typeof Work>;

export const Report = z.object({ token: z.string(), waive: z.optional(z.string()), afresh: z.optional(z.boolean()) });
export type Report = z.infer<typeof Report>;
