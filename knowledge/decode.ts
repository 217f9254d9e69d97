import { chardet } from "jschardet";
import { decodeUtf8 } from "../core/files/read.ts";
import { decodeAs, decodeUtf16 } from "../core/text/encoding.ts";

export interface Decoded {
  text: string;
  /** Absent for UTF-8. */
  encoding?: string;
}

/**
 * The encodings that are detected, by the library's name and the platform's. Given all that it knows, the library would
 * take English with a few accents for one of dozens of rare code pages.
 */
const ENCODINGS: Record<string, string> = {
  "utf-8": "UTF-8",
  "utf-16-le": "UTF-16LE",
  "utf-16-be": "UTF-16BE",
  cp932: "Shift_JIS",
  euc_jis_2004: "EUC-JP",
  iso2022_jp_2: "ISO-2022-JP",
  gb18030: "GB18030",
  big5hkscs: "Big5",
  cp949: "EUC-KR",
  cp1251: "Windows-1251",
  cp1252: "Windows-1252",
};

/** Decodes a text from whichever encoding it was saved in. `declared` is the one that the file itself names. */
export function decode(bytes: Buffer, declared?: string): Decoded | "binary" | "unknown" {
  const utf8 = decodeUtf8(bytes);
  // Most files need no detection. UTF-16 and ISO-2022-JP can pass as UTF-8, but then hold one of these two marks.
  if (utf8 !== undefined && !utf8.includes("\0") && !utf8.includes("\x1b$")) return { text: utf8 };
  const marked = decodeUtf16(bytes);
  if (marked !== undefined) return { text: marked, encoding: "UTF-16" };
  const asDeclared = declared && utf8 === undefined && decodeAs(declared, bytes);
  if (asDeclared) return { text: asDeclared, encoding: declared };

  const options = {
    includeEncodings: [...Object.keys(ENCODINGS), "ascii"],
    noMatchEncoding: "ascii",
    compatNames: false,
  };
  const found = chardet.detect(bytes.includes(0) ? bytes : withoutAsciiLines(bytes), options).encoding;
  if (found === null) return "binary";
  const encoding = ENCODINGS[found];
  const text = encoding && decodeAs(encoding, bytes);
  if (!text) return "unknown";
  return found === "utf-8" ? { text } : { text, encoding };
}

/** ASCII lines read the same in every encoding, and would outweigh a few lines of Japanese in a page of English. */
function withoutAsciiLines(bytes: Buffer): Buffer {
  const lines = bytes.toString("latin1").split("\n");
  return Buffer.from(lines.filter((line) => /[^\t\r -~]/.test(line)).join("\n"), "latin1");
}
