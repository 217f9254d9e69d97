// Earlier versions of a capability's file, from git's history.
import { attempt } from "../../core/errors.ts";
import { askGit, git } from "../../core/files/git.ts";
import { parseSpec, type Requirement } from "../../core/specs/format.ts";
import { withoutBom } from "../../core/text/encoding.ts";

export interface FileCommit {
  id: string;
  /** Empty for the first commit. */
  parent: string;
  at: string;
  author: string;
  subject: string;
  /** The file's path in that commit. */
  path: string;
}

const MOST_COMMITS = 500;

/** Newest first. There are none outside git. */
export function commitsOf(root: string, path: string, options: readonly string[] = []): FileCommit[] {
  const format = "--format=%x01%H%x00%P%x00%aI%x00%an <%ae>%x00%s";
  const log = ["log", "--no-show-signature", "--topo-order", `--max-count=${MOST_COMMITS}`, "--relative", "-z"];
  // git would take a similar file for the original of a new one, and so follow the history of another delta.
  const rows = askGit(root, [...log, "--name-status", "-M90%", format, ...options, "--", `:(literal)${path}`]) ?? "";
  const commits: FileCommit[] = [];
  for (const row of rows.split("\x01").slice(1)) {
    const [id = "", parents = "", at = "", author = "", subject = "", status = "", ...paths] = row.split("\0");
    commits.push({
      id,
      parent: parents.split(" ")[0] ?? "",
      at,
      author,
      subject,
      path: paths.findLast(Boolean) ?? path,
    });
    if (options.includes("--follow") && /^\s*[AC]/.test(status)) break;
  }
  return commits;
}

/** The file's text in each commit, read by one git process. It is absent from a commit that lacks it. */
export function textsAt(root: string, files: readonly { commit: string; path: string }[]): (string | undefined)[] {
  const input = files.map(({ commit, path }) => (commit ? `${commit}:./${path}\n` : "\n")).join("");
  const read = () => git(root, ["cat-file", "--batch"], { input, encoding: "latin1" });
  const output = (files.length > 0 && attempt(read).value) || "";
  let at = 0;
  return files.map(() => {
    const start = output.indexOf("\n", at) + 1 || output.length;
    const size = /^\w+ blob (\d+)\s*$/.exec(output.slice(at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    return size && withoutBom(Buffer.from(output.slice(start, at - 1), "latin1").toString());
  });
}

/** A version that is missing or malformed has no requirements. */
export const requirementsIn = (text: string | undefined): Requirement[] =>
  attempt(() => parseSpec("", text ?? "")).value ?? [];

export const requirementsAt = (root: string, path: string, commits: readonly string[]): Requirement[][] =>
  textsAt(
    root,
    commits.map((commit) => ({ commit, path })),
  ).map(requirementsIn);
