import { addTo } from "../groups.ts";
import { scanLines } from "../text/scan.ts";
import { Catalogue, type Definition } from "./catalogue.ts";

/** By key, each id that a document defines, with the words of its passage. */
function passagesIn(text: string, kind: Definition["kind"]): Map<string, { id: string; words: string }> {
  const lines = scanLines(text);
  const texts = new Map<Definition, string[]>();
  for (const [index, definition] of new Catalogue().read("", lines, kind).entries())
    if (definition) addTo(texts, definition, lines[index]?.text ?? "");
  return new Map(
    [...texts].map(([{ key, written }, own]) => [
      key,
      { id: written, words: own.join(" ").replace(/\s+/g, " ").trim() },
    ]),
  );
}

/** The ids that were reworded, added or removed between two texts of a document. */
export function idsChanged(before: string, now: string, kind: Definition["kind"]): string[] {
  const [old, current] = [passagesIn(before, kind), passagesIn(now, kind)];
  return [...new Map([...current, ...old])].flatMap(([key, { id }]) =>
    old.get(key)?.words === current.get(key)?.words ? [] : id,
  );
}
