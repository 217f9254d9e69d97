// What can be wrong with a knowledge file. None of it stops a stage.
import { posix } from "node:path";
import { listSome, oneLine } from "../core/text/phrases.ts";

/** How several of a kind are summed up. */
const SUMMARIES = {
  UNCONVERTED: "not converted to Markdown",
  NOT_UTF8: "not UTF-8",
  BAD_FRONT_MATTER: "with bad front matter",
  BINARY: "not text",
  TOO_LARGE: "too large",
  BAD_LINK: "looping or leading elsewhere",
  UNREADABLE: "unreadable",
};
type Code = keyof typeof SUMMARIES;

export interface Trouble {
  code: Code;
  file: string;
  message: string;
  fix: string;
}

export const trouble = (code: Code, file: string, cause: string, fix: string): Trouble => ({
  code,
  file,
  message: `${file} ${cause}.`,
  fix,
});

const MOST_LINES = 4;

/** A line each while they are few. Of many, the most useful one and a count of the others. */
export function warningsOf(troubles: readonly Trouble[], lintCommand: string): string[] {
  const line = ({ message, fix }: Trouble) => `${message} ${fix}`;
  if (troubles.length <= MOST_LINES) return troubles.map(line);
  const kinds = Object.entries(SUMMARIES)
    .map(([code, summary]) => ({ summary, members: troubles.filter((each) => each.code === code) }))
    .filter(({ members }) => members.length > 0);
  const counts = kinds.map(({ summary, members }) => {
    const names = members.map(({ file }) => oneLine(posix.basename(file), 40));
    return `${summary}: ${listSome(names, 2)}`;
  });
  return [
    ...(kinds[0]?.members.slice(0, 1).map(line) ?? []),
    `${troubles.length} knowledge files have problems, which \`${lintCommand}\` lists with their fixes (${counts.join("; ")}).`,
  ];
}
