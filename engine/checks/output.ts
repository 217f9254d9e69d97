import { closeSync, fstatSync, ftruncateSync, readSync } from "node:fs";
import { openScratch } from "../../core/files/scratch.ts";
import { MIB } from "../../core/limits.ts";

const MOST_OUTPUT = 8 * MIB;

/** Collects what a command writes to `descriptor`. Of an endless output only the end is kept. */
export class Output {
  readonly descriptor = openScratch("ax+");
  /** Whether some of the output was dropped. */
  isCut = false;
  private earlier: Buffer = Buffer.alloc(0);
  private readonly trimming = setInterval(() => this.trim(), 100);

  end(): string {
    clearInterval(this.trimming);
    this.isCut ||= fstatSync(this.descriptor).size > 2 * MOST_OUTPUT;
    const text = Buffer.concat([this.earlier, this.last(2 * MOST_OUTPUT)]).toString();
    closeSync(this.descriptor);
    return text;
  }

  private trim(): void {
    // Windows does not shorten a file that is open for appending.
    if (process.platform === "win32" || fstatSync(this.descriptor).size <= 2 * MOST_OUTPUT) return;
    this.isCut = true;
    this.earlier = this.last(MOST_OUTPUT);
    ftruncateSync(this.descriptor);
  }

  private last(most: number): Buffer {
    const { size } = fstatSync(this.descriptor);
    const bytes = Buffer.alloc(Math.min(size, most));
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, bytes.length, size - bytes.length));
  }
}
