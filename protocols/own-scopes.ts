// A team's own scopes in a line each, for the agent that proposes one. A hook reads them, so no YAML is parsed.
import { findEntry, peekText } from "../core/files/read.ts";
import { peekFolder } from "../core/files/walk.ts";
import { spaceDir } from "../core/layout.ts";
import { LIMITS } from "../core/limits.ts";
import { splitFrontMatter } from "../core/text/front-matter.ts";
import { foldName, oneLine } from "../core/text/phrases.ts";

/** Among a session's notices, it says that this context has been told the space's own scopes. */
export const ownScopesKey = (space: string): string => `scopes:${space}`;

export function ownScopesOf(root: string, space: string): { name: string; purpose: string }[] {
  const folder = findEntry(root, spaceDir(space), "scopes");
  return (folder ? peekFolder(root, folder) : []).flatMap((entry) => {
    const name = /^(?!readme\.)(.+)\.md$/.exec(foldName(entry.name))?.[1];
    const parts = name && splitFrontMatter(peekText(root, `${folder}/${entry.name}`, LIMITS.definitionFile) ?? "");
    if (!name || !parts) return [];
    const description = /^description:[ \t]*[>|]?[+-]?(.*(?:\n[ \t].*)*)/im.exec(parts.yaml)?.[1];
    return { name, purpose: oneLine(description?.trim().replace(/^(["'])(.*)\1$/s, "$2") || parts.body, 160) };
  });
}
