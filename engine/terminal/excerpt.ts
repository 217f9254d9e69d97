import { attempt } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { type Language, wording } from "../../core/language.ts";
import { oneLine, printable } from "../../core/text/phrases.ts";
import type { Screen } from "./screen.ts";

const MOST_LINES = 200;

const MORE = wording(
  (count: number, path: string) => `… ${count} more lines: open ${path}, or run \`aidlc view\``,
  (count, path) => `… 残り${count}行: ${path} を開くか、\`aidlc view\` を実行してください`,
);

/** The start of a document or a diff, under its name. */
export function excerptOf(
  root: string,
  path: string,
  language: Language,
  { colors }: Screen,
  most = MOST_LINES,
): string {
  const read = attempt(() => readText(root, path));
  const lines = printable(read.problem ? read.problem.message : (read.value ?? ""))
    .trimEnd()
    .split("\n");
  const paints: [RegExp, (line: string) => string][] = path.endsWith(".diff")
    ? [
        [/^(?:# |diff |--- |\+\+\+ )/, colors.bold],
        [/^@@/, colors.cyan],
        [/^\+/, colors.green],
        [/^-/, colors.red],
      ]
    : [[/^#+ /, colors.bold]];
  const painted = lines.slice(0, most).map((line) => paints.find(([sign]) => sign.test(line))?.[1](line) ?? line);
  const name = oneLine(path, 400);
  const rest = lines.length > most ? [colors.yellow(MORE[language](lines.length - most, name))] : [];
  return [colors.dim(`── ${name}`), ...painted, ...rest, ""].join("\n");
}
