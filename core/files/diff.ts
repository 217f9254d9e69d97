import { resolve } from "node:path";
import { type FilePatch, isBinaryMark, LINE_ENDS, parsePatch } from "../changes/patch.ts";
import { hunksBetween } from "../changes/text-hunks.ts";
import { digestOf } from "../digest.ts";
import { attempt } from "../errors.ts";
import { LOCAL } from "../layout.ts";
import { LIMITS } from "../limits.ts";
import { decodeUtf16, sourceText } from "../text/encoding.ts";
import { Cache, guard } from "./cache.ts";
import { askGit, blobOf, git } from "./git.ts";
import { PROJECT_CODE, withIndexCopy } from "./index-copy.ts";
import { readBytes } from "./read.ts";
import type { Repository } from "./root.ts";
import { buildId } from "./shipped.ts";
import { digestOfUncommitted, editsIn, readTreeStatus, type TreeStatus } from "./uncommitted.ts";
import { withUnlisted } from "./unlisted.ts";
import { makeFolder } from "./write.ts";

// Everything that a person's git config could change about the output is pinned.
export const SETTINGS = [
  "core.quotePath=false",
  "core.bigFileThreshold=20m",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "index.sparse=false",
  "diff.suppressBlankEmpty=false",
].flatMap((setting) => ["-c", setting]);
export const FORMAT = [
  "--patch",
  "--unified=3",
  "--relative",
  "--find-renames",
  "--full-index",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--diff-algorithm=myers",
  "--submodule=short",
  // A new file in a submodule is an edit like any other, which git would pass over.
  "--ignore-submodules=none",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

/** The working tree against a commit (null: against nothing), untracked files included and the workspace left out. */
export async function diffWorkingTree(
  root: string,
  repository: Repository,
  base: string | null,
  treeStatus?: TreeStatus,
): Promise<FilePatch[]> {
  const { head, uncommitted } = treeStatus ?? (await readTreeStatus(root, repository));
  if (uncommitted?.length === 0 && base === head) return [];

  // A report, its gate and each `next` at that gate all need the same diff, so it is cached.
  const stateNow = () => uncommitted && digestOfUncommitted(repository, uncommitted);
  const [cache, state] = [new Cache(root, "diff", Kept), stateNow()];
  const key = state && digestOf([buildId(), base, head, state]);
  const kept = key ? cache.get("latest") : undefined;
  if (kept && kept.key === key) return kept.patches;

  const patches = askForDiff(root, repository, base, uncommitted?.some(({ state }) => state === "??") ?? true).map(
    (patch) => withUnlisted(root, repository, patch),
  );
  // Do not cache it if a file was saved while git was reading, or if unlisted content may yet be fetched.
  if (key && !patches.some(({ unlisted }) => unlisted) && stateNow() === state) cache.put("latest", { key, patches });
  return patches;
}

/** Only the top-level shape is checked, because a diff has an item for each line. */
const Kept = guard<{ key: string; patches: FilePatch[] }>((value) => Array.isArray(Object(value).patches));

function askForDiff(root: string, repository: Repository, base: string | null, hasNewFiles: boolean): FilePatch[] {
  return withIndexCopy(root, repository, (indexCopy) => {
    const env = hasNewFiles ? listNewFiles(root, indexCopy) : indexCopy;
    const tree = base ?? git(root, ["hash-object", "-t", "tree", "--stdin"], { input: "" }).trim();
    const diff = (...rest: string[]) => parsePatch(git(root, [...SETTINGS, "diff", ...FORMAT, tree, ...rest], { env }));

    // A `-diff` attribute makes git call a text file binary, which must not hide its lines from a check.
    const diffAsText = (...flags: string[]) =>
      diff(...flags, ...PROJECT_CODE).flatMap((patch) => {
        const bytes = bytesIfBinary(root, patch);
        if (!bytes) return patch;
        if (bytes.includes(0)) return withUtf16Lines(root, patch, bytes, true);
        return diff(...flags, "--text", ...literally([patch.oldPath, patch.path]));
      });
    const patches = diffAsText().map((patch) => withSubmoduleEdits(root, patch));
    if (!patches.some(rewritesLineEnds)) return patches;

    // A line with a new ending is not a new line. Told to ignore endings, git leaves out a file with nothing else.
    const hunksOf = new Map(diffAsText("--ignore-cr-at-eol").map(({ path, hunks }) => [path, hunks]));
    return patches.map((patch) =>
      rewritesLineEnds(patch) ? { ...patch, hunks: hunksOf.get(patch.path) ?? [] } : patch,
    );
  });
}

/** git says only that a submodule has edits, which would let a second edit pass for the first. */
function withSubmoduleEdits(root: string, patch: FilePatch): FilePatch {
  if (!patch.hunks[0]?.some(({ sign, text }) => sign === "+" && /^Subproject commit \w+-dirty$/.test(text)))
    return patch;
  return { ...patch, marks: [...patch.marks, { sign: "+", text: `edits ${editsIn(resolve(root, patch.path))}` }] };
}

/** Listing a file stores an empty object. Where a sandbox keeps `.git` read-only, that goes to a folder of our own. */
function listNewFiles(root: string, env: Record<string, string>): Record<string, string> {
  // git would pass over a new file outside a sparse checkout, and older ones have no flag against that.
  const add = [
    ...SETTINGS,
    "-c",
    "core.sparseCheckout=false",
    "add",
    "--intent-to-add",
    "--ignore-errors",
    "--ignore-removal",
    ...PROJECT_CODE,
  ];
  if (askGit(root, add, { env }) !== undefined) return env;
  const objects = resolve(root, git(root, ["rev-parse", "--git-path", "objects"]).trim());
  makeFolder(root, OWN_OBJECTS);
  const aside = {
    ...env,
    GIT_OBJECT_DIRECTORY: resolve(root, OWN_OBJECTS),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
  };
  // On a full disk, going on would hide every new file from the checks and the gate.
  git(root, add, { env: aside, partly: true });
  return aside;
}

const OWN_OBJECTS = `${LOCAL}/tmp/objects`;

const rewritesLineEnds = ({ marks }: FilePatch) =>
  marks.some(({ text }) => text === LINE_ENDS) && !marks.some(({ text }) => text === "exists");

const literally = (paths: readonly string[]) => ["--", ...paths.map((path) => `:(literal)${path}`)];

const BINARY = "binary ";

/** The file as it is now, if git gave no lines for it. */
const bytesIfBinary = (root: string, { path, marks }: FilePatch) =>
  marks.some(isBinaryMark) ? attempt(() => readBytes(root, path, LIMITS.document)).value : undefined;

/** To git, UTF-16 is binary. Commits get their lines too, or a teammate's would pass for the intent's own. */
function withUtf16Lines(root: string, patch: FilePatch, now: Buffer, isUncommitted: boolean): FilePatch {
  if (decodeUtf16(now) === undefined) return patch;
  const stored = (side: "+" | "-") => {
    const mark = patch.marks.find(({ sign, text }) => sign === side && text.startsWith(BINARY));
    return mark && blobOf(root, mark.text.slice(BINARY.length));
  };
  const textOf = (bytes: Buffer | undefined) => (bytes && sourceText(bytes)) ?? "";
  return { ...patch, hunks: hunksBetween(textOf(stored("-")), textOf(isUncommitted ? now : stored("+"))) };
}

/** With more paths than this, the command line might be too long. */
export const MOST_PATHS = 100;

/**
 * What each of the commits changed, in the order given; at least in `paths`, if there are any. `"<commit> <other>"`
 * compares a commit with another than its parent.
 */
export function diffCommits(root: string, commits: readonly string[], paths: readonly string[] = []): FilePatch[] {
  if (commits.length === 0) return [];
  const files = paths.length > 0 && paths.length <= MOST_PATHS ? literally(paths) : PROJECT_CODE;
  const args = [...SETTINGS, "diff-tree", "--stdin", "--root", "-r", "--no-commit-id", ...FORMAT, ...files];
  return parsePatch(git(root, args, { input: `${commits.join("\n")}\n` })).map((patch) => {
    const bytes = bytesIfBinary(root, patch);
    return bytes ? withUtf16Lines(root, patch, bytes, false) : patch;
  });
}
