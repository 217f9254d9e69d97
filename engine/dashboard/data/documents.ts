import { sha256 } from "../../../core/digest.ts";
import { attempt, fileError } from "../../../core/errors.ts";
import { projectPath } from "../../../core/files/paths.ts";
import { readText } from "../../../core/files/read.ts";
import { isInWorkspace, LOCAL } from "../../../core/layout.ts";
import { KIB, LIMITS } from "../../../core/limits.ts";
import type { Content, Doc } from "../model/content.ts";
import { renderMarkdown, verbatim } from "./markdown.ts";

/** Parsing more would hold up the server, so a longer document is shown as it is written. */
const LONGEST_RENDERED = 256 * KIB;
const MOST_REMEMBERED = 200;

const rendered = new Map<string, Content[]>();

export async function docOf(path: string, text: string): Promise<Doc> {
  if (!/\.(?:md|markdown|mdx)$/i.test(path) || text.length > LONGEST_RENDERED)
    return { path, content: [verbatim(text)] };
  const key = sha256(text);
  const content = rendered.get(key) ?? (await renderMarkdown(text).catch(() => [verbatim(text)]));
  if (rendered.size >= MOST_REMEMBERED) rendered.clear();
  rendered.set(key, content);
  return { path, content };
}

/** An agent writes these files, so a link among them must not put the key or the project's `.env` on a page. */
export function workspaceText(root: string, path: string): string | undefined {
  const real = projectPath(root, `${root}/${path}`) ?? "";
  if (isInWorkspace(real) && !real.toLowerCase().startsWith(`${LOCAL}/`)) return readText(root, path, LIMITS.document);
  const fix = "Replace the link with a copy of what it points to.";
  throw fileError("OUTSIDE_PROJECT", path, "leads outside the workspace, and is not followed", fix);
}

/** Renders those of `paths` that exist. */
export async function workspaceDocs(root: string, paths: readonly string[]): Promise<Doc[]> {
  const docs: Doc[] = [];
  for (const path of paths) {
    const { value, problem } = attempt(() => workspaceText(root, path));
    if (problem) docs.push({ path, content: [], problem });
    else if (value !== undefined) docs.push(await docOf(path, value));
  }
  return docs;
}
