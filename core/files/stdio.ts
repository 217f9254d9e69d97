// Reads and writes the descriptors directly. Setting up `process.stdin` and `process.stdout` takes a third of a
// hook's time budget.
import { readSync, writeSync } from "node:fs";
import { withoutBom } from "../text/encoding.ts";

export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** The count of bytes moved, or 0 once the other end has closed. A non-blocking pipe is waited for. */
function transfer(move: () => number): number {
  for (;;) {
    try {
      return move();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF" || code === "EPIPE") return 0;
      if (code !== "EAGAIN") throw error;
      sleep(2);
    }
  }
}

/** All of standard input, or nothing if it is longer than `limit`. */
export function readStdin(limit: number): string | undefined {
  const pieces: Buffer[] = [];
  for (let total = 0; ; ) {
    const piece = Buffer.allocUnsafe(65_536);
    const count = transfer(() => readSync(0, piece));
    if (count === 0) return total > limit ? undefined : withoutBom(Buffer.concat(pieces).toString());
    total += count;
    // The excess is drained, or the writer would fail on a broken pipe; an endless stream is not.
    if (total <= limit) pieces.push(piece.subarray(0, count));
    else if (total > limit + 2 ** 27) return undefined;
  }
}

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    const count = transfer(() => writeSync(descriptor, bytes, written));
    if (count === 0) return;
    written += count;
  }
}

export const printLine = (text: string): void => writeAll(1, `${text}\n`);
export const printErrorLine = (text: string): void => writeAll(2, `${text}\n`);
