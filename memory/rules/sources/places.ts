// Where other tools keep their rule files, which files a rule file is about, and which of its lines are not the team's.
import { posix } from "node:path";

const NESTED =
  /^(?!\.(?:claude|cursor)\/|aidlc\/)(.+?)\/(?:(?:\.claude\/)?claude\.md|(?:agents(?:\.override)?|gemini)\.md|\.cursorrules|\.(?:claude|cursor)\/rules\/.+\.mdc?)$/i;

/** The folder whose files a tool's rule file is about. Empty for the whole project. */
export const folderOf = (path: string): string => NESTED.exec(path)?.[1] ?? "";

/** Other people's code, and the hidden folders in which tools keep skills and plug-ins. */
const NOT_THE_TEAMS =
  /(?:^|\/)(?:node_modules|vendor|third[-_]party|(?:__)?fixtures(?:__)?|testdata)\/|^(?!\.claude\/claude\.md$|\.(?:claude|cursor)\/rules\/)\.[^/]+\//i;

/** A page of a product's manual, such as docs/agents.md. Instructions in such a folder have their name in capitals. */
const MANUAL_PAGE = /(?:^|\/)(?:docs?|documentation|website|content)\/(?:.*\/)?(?:agents|claude|gemini)\.md$/;

/** Whether a file that is found by its name may be one of the team's own settings or instructions. */
export const mayBeTheTeams = (path: string): boolean => !NOT_THE_TEAMS.test(path) && !MANUAL_PAGE.test(path);

/** A file below the root is about its own folder, and names files from there. */
export function within(folder: string, globs: string[]): string[] {
  if (!folder) return globs;
  const rooted = globs.map((glob) => {
    const [, not = "", rest = ""] = /^(!?)(.*)/.exec(glob) ?? [];
    if (rest.startsWith(`${folder}/`)) return glob;
    return not + posix.join(folder, rest.includes("/") ? "" : "**", rest);
  });
  return globs.every((glob) => glob.startsWith("!")) ? [`${folder}/**`, ...rooted] : rooted;
}

const OWN_BLOCK = /^\s*<!-- aidlc(?: [^:]*)?: (begin|end) -->\s*$/;

/** The numbers of the lines that `aidlc init` put there. A block that has lost its end must not hide the rules below. */
export function ownLinesIn(lines: readonly string[]): number[] {
  let begin: number | undefined;
  return lines.flatMap((line, index) => {
    const marker = line.includes("<!--") && OWN_BLOCK.exec(line)?.[1];
    if (!marker) return [];
    const first = marker === "end" ? (begin ?? index) : index;
    begin = marker === "begin" ? index : undefined;
    return Array.from({ length: index - first + 1 }, (_, at) => first + at + 1);
  });
}
