// The repository's template for pull requests. A new draft has it below the description, for a person to fill in.
import { askGit, blobOf, namesIn } from "../../core/files/git.ts";
import { KIB } from "../../core/limits.ts";
import { sourceText, splitLines, withoutBom } from "../../core/text/encoding.ts";
import { FORGES } from "../forges/table.ts";

/** With the longest description, this stays below GitHub's limit of 65,536 characters. */
const LONGEST_TEMPLATE = 12 * KIB;

const FOLDERS = [".github/", "docs/", ".gitlab/merge_request_templates/"];

/**
 * It is read from the trunk, as the forges do. It is posted as it stands, with any mention or quick action, so the
 * branch's own copy must not count. Empty if there is none.
 */
export function templateOn(root: string, trunk: string): string {
  const list = (paths: string[]) =>
    namesIn(askGit(root, ["ls-tree", "-z", "--full-tree", "--name-only", trunk, ...paths]));
  const paths = [...list([]), ...list(FOLDERS)];
  const [path] = Object.values(FORGES).flatMap(({ templates }) =>
    templates.flatMap((place) => paths.filter((each) => place.test(each))),
  );
  const bytes = path && blobOf(root, `${trunk}:${path}`);
  if (!bytes) return "";
  const text = splitLines(withoutBom(sourceText(bytes) ?? ""))
    .join("\n")
    .trim();
  return text.length > LONGEST_TEMPLATE ? `The template \`${path}\` is over 12 KiB, so it was left out.` : text;
}
