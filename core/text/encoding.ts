// Encodings and line ends, for files that the team saved with tools of its own.

const SAMPLE = 4096;

export const BOM = "\uFEFF";

export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

/** The number of the line that holds an offset, from 1. */
export const lineNumberAt = (text: string, offset = text.length): number => text.slice(0, offset).split("\n").length;

/** The line end to use in what is added to a text. */
export const eolOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

export const withEol = (text: string, eol: string): string => text.replace(/\r?\n/g, eol);

/** Without a BOM, and nothing unless the bytes are valid in that encoding. */
export function decodeAs(encoding: string, bytes: Uint8Array): string | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // In one piece, some releases of Node take Windows-1252 for Latin-1.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

/** Nothing unless the bytes are a text in UTF-16, as PowerShell and Visual Studio save some files. */
export function decodeUtf16(bytes: Buffer): string | undefined {
  const order = utf16Order(bytes);
  const text = order && decodeAs(order, bytes);
  return text === undefined || looksBinary(text) ? undefined : text;
}

/** Without a BOM, the zero halves of spaces, line ends and ASCII letters give it away. */
function utf16Order(bytes: Buffer): string | undefined {
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe" || mark === "feff") return mark === "fffe" ? "utf-16le" : "utf-16be";
  const sample = bytes.subarray(0, SAMPLE);
  if (!sample.includes(0)) return undefined;
  const zerosAt = (parity: number) => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < Math.max(4 * Math.min(even, odd), sample.length / 20, 3)) return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it counts
  return sample.includes("\0") || (sample.match(/[\x01-\x08\x0e-\x19]/g)?.length ?? 0) > 1 + sample.length / 50;
}

/** A source file as a check reads it: no BOM, plain line ends, and nothing if it is binary. */
export function sourceText(bytes: Buffer): string | undefined {
  const text = decodeUtf16(bytes) ?? (bytes.includes(0) ? undefined : new TextDecoder().decode(bytes));
  return text?.replaceAll("\r\n", "\n");
}
