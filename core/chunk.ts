import type { RuleText } from "./model/directives.ts";
import { scanLines } from "./text/scan.ts";
import { prefixWithin, textBytes, wireBytes } from "./text/wire.ts";

/**
 * Packs rule files into parts of at most `budget` bytes as JSON. Joined per path, the parts are the files again.
 * A cut falls before a heading; only a section that no part could hold is cut inside.
 */
export function chunkRules(files: readonly RuleText[], budget: number): RuleText[][] {
  const parts: RuleText[][] = [];
  let room = 0;
  const openPart = () => {
    parts.push([]);
    room = budget - wireBytes([]);
  };

  for (const { path, text } of files) {
    const entryBytes = wireBytes({ path, text: "" }) + 1;
    const openEntry = () => {
      const last = parts.at(-1)?.at(-1);
      return last?.path === path ? last : undefined;
    };
    const roomForText = () => room - (openEntry() ? 0 : entryBytes);
    const add = (piece: string) => {
      room = roomForText() - textBytes(piece);
      const entry = openEntry();
      if (entry) entry.text += piece;
      else parts.at(-1)?.push({ path, text: piece });
    };
    const roomInEmptyPart = budget - wireBytes([]) - entryBytes;
    if (roomInEmptyPart < WIDEST_CHARACTER) throw new RangeError(`A part of ${budget} bytes has no room for ${path}.`);

    for (const section of sectionsOf(text)) {
      const bytes = textBytes(section);
      if (bytes <= roomInEmptyPart) {
        if (bytes > roomForText()) openPart();
        add(section);
        continue;
      }
      for (let rest = section; rest; ) {
        const piece = leadingPiece(rest, roomForText());
        if (piece) add(piece);
        rest = rest.slice(piece.length);
        if (rest) openPart();
      }
    }
  }
  return parts;
}

/** The most bytes that one character takes in JSON, which is an escaped control character. */
const WIDEST_CHARACTER = 6;

function sectionsOf(text: string): string[] {
  const starts = scanLines(text).flatMap(({ kind, offset }) => (kind === "heading" || offset === 0 ? [offset] : []));
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

/** The longest start of the text that fits, cut back to a line end if one is near. */
function leadingPiece(text: string, room: number): string {
  const piece = prefixWithin(text, room);
  const lineEnd = piece.lastIndexOf("\n") + 1;
  return piece.length < text.length && lineEnd > piece.length * 0.9 ? piece.slice(0, lineEnd) : piece;
}
