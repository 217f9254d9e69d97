// Asked around every write, so it only skims the rule files. It may say yes wrongly, but never no.
import { readdirSync, readFileSync } from "node:fs";
import { SPACES } from "../../core/layout.ts";
import { RULE_FILE } from "../../memory/rules/file-names.ts";

export const MAY_NAME_GLOBS = /(?:\b|_)(?:applies[ _-]to|in|paths?|globs?)[*_`]*\s*[:：]|適用/i;
export const MAY_HOLD_CHECKS = /(?:```|~~~)\s*check/i;

/** Whether a rule file of any space may hold `sign`. A link is not followed here, and counts as a yes. */
export function someRuleFile(root: string, sign: RegExp): boolean {
  // The way down is any space, its memory, and then all that is in there.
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
