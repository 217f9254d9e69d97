// A quick search of the rule files, made before and after every write. It may wrongly say yes, but never wrongly no.
import { readdirSync, readFileSync } from "node:fs";
import { SPACES } from "../../core/layout.ts";
import { RULE_FILE } from "../../memory/rules/file-names.ts";

export const MAY_NAME_GLOBS = /(?:\b|_)(?:applies[ _-]to|in|paths?|globs?)[*_`]*\s*[:：]|適用/i;
export const MAY_HOLD_CHECKS = /(?:```|~~~)\s*check/i;

/** Whether a rule file of any space may hold `sign`. A link is not followed here, and counts as a yes. */
export function someRuleFile(root: string, sign: RegExp): boolean {
  // It enters every space at depth 0, only the memory folder at depth 1, and everything below that.
  const search = (folder: string, depth: number): boolean =>
    readdirSync(folder, { withFileTypes: true }).some((entry) => {
      if (entry.name.startsWith(".") || (depth === 1 && entry.name.toLowerCase() !== "memory")) return false;
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return search(path, depth + 1);
      return !entry.isFile() || (depth > 1 && RULE_FILE.test(entry.name) && sign.test(readFileSync(path, "utf8")));
    });
  try {
    return search(`${root}/${SPACES}`, 0);
  } catch {
    return true;
  }
}
