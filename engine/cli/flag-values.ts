// The values that people give to flags.

import { usageError } from "../../core/errors.ts";
import { choice } from "../../core/text/nearest.ts";
import { foldName } from "../../core/text/phrases.ts";
import { timestampOf } from "../../core/text/time.ts";
import { daysBefore } from "../../memory/lessons/figures.ts";
import type { Invocation } from "./command.ts";

type Flags = Pick<Invocation, "text">;

export function choiceFlag<Value extends string>({ text }: Flags, flag: string, values: readonly Value[]) {
  const typed = text(flag);
  return typed === undefined ? undefined : choice(flag.replace("-", " "), typed, values);
}

export function countFlag({ text }: Flags, flag: string): number | undefined {
  const typed = text(flag);
  if (typed === undefined) return undefined;
  if (/^\d{1,9}$/.test(foldName(typed).trim())) return Number(foldName(typed));
  throw usageError(`--${flag} takes a whole number, not "${typed}".`, `For example: --${flag} 3`);
}

const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7 };

/** Returns a timestamp. */
export function sinceFlag({ text }: Flags): string | undefined {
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
