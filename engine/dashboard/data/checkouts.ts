import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { digestOf } from "../../../core/digest.ts";
import { WorkflowError } from "../../../core/errors.ts";
import { SPACES } from "../../../core/layout.ts";
import { checkoutsOf } from "../../../memory/sessions/checkouts.ts";

/** The project in one working tree. A page names it by its key, so that no request carries a path. */
export interface Checkout {
  key: string;
  root: string;
  /** The worktree's folder name. Absent for the checkout that is served. */
  worktree?: string;
}

export const ownCheckout = (root: string): Checkout => ({ key: "here", root });

export function checkoutsAround(root: string): Checkout[] {
  const [top = root, ...others] = checkoutsOf(root);
  const linked = others
    .map((other) => ({ key: digestOf(other, 8), root: join(other, relative(top, root)), worktree: basename(other) }))
    .filter((checkout) => existsSync(join(checkout.root, SPACES)));
  return [ownCheckout(root), ...linked];
}

export function checkoutKeyed(root: string, key: string): Checkout {
  const checkout = checkoutsAround(root).find((each) => each.key === key);
  if (checkout) return checkout;
  throw new WorkflowError({ code: "NOT_FOUND", message: "This worktree is gone.", fix: "Go back to the inbox." });
}
