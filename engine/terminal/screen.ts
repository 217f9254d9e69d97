import { fstatSync } from "node:fs";
import { createColors } from "picocolors";

export interface Screen {
  /** Both are infinite for a pipe, whose reader wants whole lines. */
  columns: number;
  rows: number;
  colors: ReturnType<typeof createColors>;
}

/** What a person's command prints to: standard output, or else standard error. */
export function screenOf(descriptor: 1 | 2 = 1): Screen {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  // Setting up the stream costs milliseconds, so it is done only where it may be a terminal.
  const stream = fstatSync(descriptor).isCharacterDevice()
    ? process[descriptor === 1 ? "stdout" : "stderr"]
    : undefined;
  const isTerminal = stream?.isTTY === true;
  const wantsColor = FORCE_COLOR ? FORCE_COLOR !== "0" : isTerminal && TERM !== "dumb";
  return {
    columns: isTerminal ? stream.columns || Number(COLUMNS) || 80 : Number.POSITIVE_INFINITY,
    rows: isTerminal ? stream.rows || 24 : Number.POSITIVE_INFINITY,
    colors: createColors(wantsColor && !NO_COLOR),
  };
}
