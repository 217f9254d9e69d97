// Tells whether a shell line is worth parsing. Loading the parser takes a fifth of a tool hook's budget, and most lines
// do nothing that a hook cares about. The answer may be a wrong yes, but never a wrong no.

/** The programs and sub-commands that have each effect. The code that finds an effect takes its names from here. */
export const KEYWORDS = {
  writes: ["tee", "touch", "truncate", "cp", "ln", "mv", "dd", "sed", "perl"],
  removes: ["rm", "unlink", "mv"],
  prints: ["cat", "bat", "less", "more", "head", "tail", "nl", "sed"],
  installs: ["add", "install", "i", "get", "require"],
  cleans: ["clean"],
} as const;

/** Whether any word of the line may hold one of `names`, which consist of small letters and digits. */
export function mayName(line: string, names: readonly string[]): boolean {
  // An escape can spell any name.
  if (line.includes("\\") || line.includes("$'") || line.includes('$"')) return true;
  const unquoted = line.toLowerCase().replaceAll("'", "").replaceAll('"', "");
  return unquoted.split(/[^a-z\d]+/).some((word) => names.includes(word));
}

/** Any `>`, except in `2>&1` and `>/dev/null`. */
const REDIRECT_TO_FILE = />(?!(?:&\d| ?\/dev\/null)(?:[ \n;|&)]|$))/;

export const mayWrite = (line: string): boolean =>
  (line.includes(">") && REDIRECT_TO_FILE.test(line)) || mayName(line, KEYWORDS.writes);
