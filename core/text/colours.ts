import { stripVTControlCharacters } from "node:util";

/** Without a terminal's escape sequences. Most output has none, and then Node's large pattern need not be compiled. */
export const withoutColours = (text: string): string =>
  text.includes("\u001b") || text.includes("\u009b") ? stripVTControlCharacters(text) : text;
