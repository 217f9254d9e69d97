/** Reads a date that starts with the year, since other orders are ambiguous. A time with no zone is UTC. */
export function timestampOf(typed: string): string | undefined {
  const parts = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(typed.trim());
  if (!parts) return undefined;
  const [, year, month, day, time = "00:00", zone = "Z"] = parts;
  const date = new Date(`${year}-${month}-${day}T${time}${zone.toUpperCase()}`);
  // Date takes 31 February for a day in March.
  const isDay = new Date(`${year}-${month}-${day}`).getUTCDate() === Number(day);
  return Number.isNaN(date.getTime()) || !isDay ? undefined : date.toISOString();
}

export const minuteOf = (timestamp: string): string => timestamp.slice(0, 16).replace("T", " ");
