import type { Cost } from "../../core/cost.ts";
import type { Language } from "../../core/language.ts";
import { describeCost } from "../cost/wording.ts";
import { screenOf } from "./screen.ts";
import { table } from "./table.ts";
import { reflowed } from "./width.ts";

export function costText(cost: Cost, language: Language, screen = screenOf()): string {
  const { rows, note } = describeCost(cost, language);
  return [table(rows, "", screen), reflowed(note, screen.columns)].filter(Boolean).join("\n");
}
