// The files that a record governs: those of its globs, and those that it names.
import { posix } from "node:path";
import { filesLinkedIn, linkTarget } from "../../core/text/links.ts";
import { DOCUMENT, isDecisionPath, packageOf } from "./folders.ts";
import { type Outline, rowsIn } from "./outline.ts";

const KEYS = ["governs", "applies_to", "applyto", "affects", "paths", "globs", "files", "scope"];
const DECLARED = /^\W*(?:governs|applies[ _-]to|affects|paths|globs|scope|適用範囲|対象)[*_]*\s*[:：][*_]*\s(.*)/i;
const PATH_LIKE = /`([^`\n]{2,200})`|(?<![\w/:.@~-])((?:[\w.@-]+\/)+(?:[\w.*{},/-]*[\w*}/])?)/g;
const MOST_PATHS = 40;

const isPath = (text: string) =>
  /^(?!\.\.|~|-)(?:[\w.@*{},[\]()+!/-]|[\u00c0-\uffff]|(?<=\/.*) (?=.*[./]))+$/.test(text) &&
  /\w/.test(text) &&
  /\/|\.[a-z]\w{0,7}$/.test(text);

/** Globs from the project's root. One that starts with `/` is a plain path. */
export function governedBy(path: string, outline: Outline): string[] {
  const declared = KEYS.flatMap((key) => outline.fields.get(key)?.split(/\n|,(?![^{]*\})/) ?? []).map((glob) =>
    glob.trim(),
  );
  const named: string[] = [];
  const linked: string[] = [];
  for (const { text } of rowsIn(outline, "head", "status", "scope", "context", "decision", "consequences", "other")) {
    if (!/[`/.]/.test(text)) continue;
    const list = DECLARED.exec(text)?.[1];
    if (list)
      declared.push(
        ...list
          .split(/[,、](?![^{]*\})|\s+/)
          .map((glob) => glob.replaceAll("`", ""))
          .filter(isPath),
      );
    if (list || !/\/|`[^`]*\.[^`]*`|\]\(/.test(text)) continue;
    linked.push(
      ...filesLinkedIn(text)
        .filter((link) => !DOCUMENT.test(link))
        .map((link) => linkTarget(path, link)),
    );
    for (const [, code, bare] of text.replace(/\]\([^)]*\)|https?:\S+/g, " ").matchAll(PATH_LIKE)) {
      // Outside code, "CI/CD" and "and/or" are no paths.
      const name = code ?? (/[/*]$|\.[a-z]+$|^(?:src|lib|apps?|packages)\//.test(bare ?? "") ? bare : undefined);
      if (name) named.push(name.replace(/:\d+(?:-\d+)?$/, ""));
    }
  }
  const rooted = (each: string) => (each.includes("*") ? each : posix.join("/", each));
  const globs = [
    ...declared.filter((glob) => glob && !/\s/.test(glob.replace(/.*\/.*/, ""))),
    ...named.filter(isPath).map(rooted),
  ];
  // A package's records name paths from the package as often as from the root.
  const base = packageOf(path);
  const inPackage = globs.flatMap((glob) => {
    const [, not = "", rest = ""] = /^(!?)(.*)/.exec(glob) ?? [];
    if (!base || rest.replace(/^\//, "").startsWith(base)) return glob;
    return rest.includes("/")
      ? [
          `${not}${posix.join("/", base, rest)}`,
          ...(/^\/?[^*/]+\/./.test(rest) && !/^\/?src\//.test(rest) ? [glob] : []),
        ]
      : `${not}/${base}/**/${rest}`;
  });
  const all = [...inPackage, ...linked.filter(isPath).map(rooted)].filter(
    (glob) => !isDecisionPath(`${glob}/`) || /\bsrc\//.test(glob),
  );
  return all.some((glob) => !glob.startsWith("!")) ? [...new Set(all)].slice(0, MOST_PATHS) : [];
}
