// The values that people give to flags.

import { usageError } from "../../core/errors.ts";
import { choice } from "../../core/text/nearest.ts";
import { foldName } from "../../core/text/phrases.ts";
import { daysBefore } from "../../memory/lessons/figures.ts";
import type { Invocation } from "./command.ts";

export function choiceFlag<Value extends string>({ text }: Invocation, flag: string, values: readonly Value[]) {
  const typed = text(flag);
  return typed === undefined ? undefined : choice(flag.replace("-", " "), typed, values);
}

export function countFlag({ text }: Invocation, flag: string): number | undefined {
  const typed = text(flag);
  if (typed === undefined) return undefined;
  if (/^\d{1,9}$/.test(foldName(typed).trim())) return Number(foldName(typed));
  throw usageError(`--${flag} takes a whole number, not "${typed}".`, `For example: --${flag} 3`);
}

const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7 };

/** As a timestamp. */
export function sinceFlag({ text }: Invocation): string | undefined {
  const typed = text("since");
  if (typed === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d{1,5}) ?([hdw])(?:ours?|ays?|eeks?)?$/.exec(foldName(typed).trim()) ?? [];
  const time = amount ? daysBefore(Date.now(), Number(amount) * (DAYS_IN[unit] ?? 1)) : timestampOf(typed);
  if (time) return time;
  throw usageError(
    `--since cannot read "${typed}".`,
    "Give a span such as 12h, 7d or 2w, or a date such as 2026-05-12.",
  );
}

/** Year first, since other orders are ambiguous. A time with no zone is UTC. */
export function timestampOf(typed: string): string | undefined {
  const parts = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(typed.trim());
  if (!parts) return undefined;
  const [, year, month, day, time = "00:00", zone = "Z"] = parts;
  const date = new Date(`${year}-${month}-${day}T${time}${zone.toUpperCase()}`);
  // Date takes 31 February for a day in March.
  const isDay = new Date(`${year}-${month}-${day}`).getUTCDate() === Number(day);
  return Number.isNaN(date.getTime()) || !isDay ? undefined : date.toISOString();
}
