// Encodings and line ends, for files that the team saved with tools of its own.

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

/** Nothing unless a byte order mark says that the bytes are UTF-16, as PowerShell and Visual Studio save some files. */
export function decodeUtf16(bytes: Buffer): string | undefined {
  const order = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  const text = order && decodeAs(order, bytes);
  return text?.includes("\0") ? undefined : text;
}

/** A source file as a check reads it: no BOM, plain line ends, and nothing if it is binary. */
export function sourceText(bytes: Buffer): string | undefined {
  // One NUL in a string literal makes a file binary to git, and must not hide the rest of it from a check.
  const isBinary = bytes.includes(0) && (bytes.includes("\0\0") || decodeAs("utf-8", bytes) === undefined);
  const text = decodeUtf16(bytes) ?? (isBinary ? undefined : new TextDecoder().decode(bytes).replaceAll("\0", ""));
  return text?.replaceAll("\r\n", "\n");
}
