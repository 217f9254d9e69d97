import type { Place } from "../model/views.ts";

export const linkTo = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join("/")}`;

export const linkAt = (view: "gate" | "intent" | "rules", { checkout, id }: Place): string =>
  linkTo(view, checkout, id);

export function partsOf(hash: string): string[] {
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}
