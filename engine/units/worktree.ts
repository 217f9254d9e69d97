// One unit's git worktree. It is a merge queue of one: the project's changes are merged into it, where a conflict or a
// failing check harms nothing, and only the checked result goes to the project's files. The project's branch and index
// are never touched.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, posix, relative, sep } from "node:path";
import { WorkflowError } from "../../core/errors.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { askGit, git, namesIn } from "../../core/files/git.ts";
import { withIndexCopy } from "../../core/files/index-copy.ts";
import { withLock } from "../../core/files/lock.ts";
import { locate } from "../../core/files/paths.ts";
import { listFolder, readBytes, readJson } from "../../core/files/read.ts";
import { commonDirOf, isMidMerge } from "../../core/files/refs.ts";
import { type Repository, repositoryOf } from "../../core/files/root.ts";
import { randomHex } from "../../core/files/secrets.ts";
import { discard, prepare, remove, removeEmptyFolders, writeFile } from "../../core/files/write.ts";
import { groupBy } from "../../core/groups.ts";
import { type IntentRef, LOCAL, SPACES, WORKSPACE, worktreeDir } from "../../core/layout.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { Backup } from "./backup.ts";
import { handOver, ignoredIn, KEPT } from "./ignored.ts";
import { Notes } from "./validators.ts";

/** The whole repository but the workspace, from the project's root. */
export const ALL_CODE = ["--", ":/", `:(exclude)${WORKSPACE}`];

// These commits are scaffolding that no branch of the person's will hold, so no hook, key or identity is needed for them.
const UNATTENDED = [
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
  "commit.gpgSign=false",
  "rerere.enabled=false",
  "maintenance.auto=false",
  "user.name=aidlc",
  "user.email=aidlc@localhost",
].flatMap((setting) => ["-c", setting]);

const run = (folder: string, args: string[], options?: Parameters<typeof git>[2]) =>
  git(folder, [...UNATTENDED, ...args], options).replace(/\n$/, "");

export class Worktree {
  readonly folder: string;
  /** The project's root inside it, as a path from the real one. */
  readonly path: string;
  readonly branch: string;
  /** The project's code as it was last taken in. */
  private readonly baseRef: string;
  private readonly repository: Repository;
  private readonly backup: Backup;

  constructor(
    private readonly project: string,
    ref: IntentRef,
    readonly unit: string,
  ) {
    const repository = repositoryOf(project);
    if (!repository) {
      const message = `The unit "${unit}" is built in a git worktree, and this is not a git repository.`;
      throw new WorkflowError({ code: "GIT_FAILED", message, fix: "Go on in a clone of the repository." });
    }
    this.repository = repository;
    this.folder = worktreeDir(ref, unit);
    this.path = posix.join(this.folder, relative(repository.top, project).replaceAll(sep, "/"));
    this.branch = `aidlc/${basename(this.folder)}`;
    this.baseRef = `refs/aidlc/base/${basename(this.folder)}`;
    this.backup = new Backup(project, this.folder, repository.gitDir);
  }

  get root(): string {
    return join(this.project, this.path);
  }

  get briefFile(): string {
    return `${this.folder}.md`;
  }

  get notes(): Notes {
    return readJson(this.project, `${this.folder}.json`, Notes) ?? {};
  }

  note(change: Notes): void {
    writeFile(this.project, `${this.folder}.json`, JSON.stringify({ ...this.notes, ...change }));
  }

  get exists(): boolean {
    return existsSync(join(this.top, ".git")) && !this.notes.isBeingMade;
  }

  /** Makes it from the project's code as it stands or, if only its folder was lost, from its branch and its backup. */
  create(): void {
    const top = prepare(this.project, this.folder);
    if (this.exists && this.isCheckedOut) return;
    this.unlockRefs();
    if (!this.tip) {
      this.backup.discard();
      const base = this.snapshotOn("HEAD");
      run(this.project, ["update-ref", this.baseRef, base]);
      run(this.project, ["branch", "--no-track", this.branch, base]);
    }
    const { isBeingMade } = this.notes;
    if (!this.exists && !isBeingMade) this.backup.keepStrays();
    // Without an index it was cut short before anyone could work in it.
    if (!this.exists || existsSync(this.own.gitDir)) rmSync(top, { recursive: true, force: true });
    const afresh = { setUp: undefined, conflicts: undefined, sent: undefined, spare: undefined, isUnused: true };
    this.note({ ...afresh, isBeingMade: !existsSync(top) });
    run(this.project, ["worktree", "add", "--force", "--force", top, this.branch]);
    // The files of a half-resolved conflict make sense only on top of that conflict.
    if (this.backup.state.wasMerging) this.mergeBase();
    this.backup.restore();
    const restored = this.backup.isEmpty ? undefined : ignoredIn(top).map(({ path }) => path);
    this.note({ isBeingMade: undefined, restored });
  }

  /**
   * Takes over from a merge that was cut short. A conflict that has been told stays for its resolver. So does one that
   * git will not undo, since its files were touched: those are returned, to be told.
   */
  recover(): string[] {
    const { gitDir } = this.own;
    for (const name of readdirSync(gitDir)) if (name.endsWith(".lock")) rmSync(join(gitDir, name), { force: true });
    this.unlockRefs();
    if (!isMidMerge(this.own) || this.notes.conflicts) return [];
    return askGit(this.root, ["merge", "--abort"]) === undefined ? this.noteConflicts() : [];
  }

  /** The files of the last conflict that still hold its markers. */
  get unresolved(): string[] {
    const hasMarkers = (path: string) => /^(?:<{7}|>{7}) /m.test(readBytes(this.top, path)?.toString() ?? "");
    return (this.notes.conflicts ?? []).filter(hasMarkers);
  }

  /** Puts the work on its branch, where it outlives the folder. */
  async commit(): Promise<void> {
    run(this.root, ["add", "--all", "--", ":/"]);
    run(this.root, ["reset", "--quiet", "HEAD", "--", WORKSPACE]);
    if (isMidMerge(this.own) || askGit(this.top, ["diff", "--cached", "--quiet"]) === undefined)
      run(this.root, ["commit", "--quiet", "--message", `Build the unit ${this.unit}`]);
    this.note({ conflicts: undefined, isUnused: undefined });
    // An older copy of a file would take back what a merge is about to bring into it.
    await this.backup.keepAll();
  }

  /** The unit's own changes, and the state of the project that they are against. */
  async changes() {
    const base = run(this.root, ["merge-base", "HEAD", this.baseRef]);
    return { base, patches: await diffWorkingTree(this.root, this.own, base) };
  }

  /** Merges in what has changed in the project, if anything has. A conflict is left in place. */
  takeIn(): { changed: boolean; conflicts: string[] } {
    const before = run(this.root, ["merge-base", "HEAD", this.baseRef]);
    const now = this.snapshotOn(this.baseRef);
    if (now === before) return { changed: false, conflicts: [] };
    run(this.project, ["update-ref", this.baseRef, now]);
    const changed = namesIn(run(this.root, ["diff", "--name-only", "--no-renames", "--relative", "-z", before, now]));
    this.note({ takenIn: [...new Set([...(this.notes.takenIn ?? []), ...changed])] });
    return { changed: true, conflicts: this.mergeBase() };
  }

  /** Returns the files that conflict. */
  private mergeBase(): string[] {
    try {
      run(this.root, ["merge", "--ff", "--no-edit", "--no-verify-signatures", "--no-autostash", this.baseRef]);
      return [];
    } catch (error) {
      const conflicts = this.noteConflicts();
      if (conflicts.length === 0) throw error;
      return conflicts;
    }
  }

  /** The folders of its changes that are repositories of their own, whose files no commit of this one holds. */
  get innerRepositories(): string[] {
    const raw = run(this.top, ["diff", "--raw", "-z", "--no-renames", "--ignore-submodules=none", this.baseRef]);
    return [...raw.matchAll(/:\d+ 160000 [^\0]*\0([^\0]*)/g)].map(([, path = ""]) => path);
  }

  /** The project's files that landing would replace, though git ignores them there and so could merge nothing. */
  get ignoredInTheWay(): string[] {
    const { top } = this.repository;
    return this.differing("A").filter((path) => {
      const stats = statsOf(top, path);
      if (stats?.isDirectory()) return askGit(top, ["check-ignore", "--quiet", "--", path]) !== undefined;
      return stats?.isFile() && !isSameFile(top, this.top, path);
    });
  }

  /** What was written to its copy of the workspace later than to the project's, and differs. No merge carries these. */
  get strayDocuments(): string[] {
    const writtenAt = (folder: string, path: string) => statsOf(folder, path)?.mtimeMs ?? 0;
    return namesIn(run(this.root, ["ls-files", "-z", "--others", "--modified", "--", SPACES])).filter(
      (path) =>
        writtenAt(this.root, path) > writtenAt(this.project, path) && !isSameFile(this.root, this.project, path),
    );
  }

  /**
   * Brings the project's files to the worktree's commit, unless they have changed since they were taken in. Each file
   * arrives whole, so after a crash the project differs only by changes that the next merge finds on both sides.
   */
  land(): boolean {
    return withLock(this.project, "landing", () => {
      const base = run(this.project, ["rev-parse", this.baseRef]);
      if (this.snapshotOn(base) !== base) return false;
      const [written, drafts] = [this.differing("d"), prepare(this.project, `${LOCAL}/tmp/landing`)];
      rmSync(drafts, { recursive: true, force: true });
      run(this.top, ["checkout-index", "-z", "--stdin", `--prefix=${drafts}/`], { input: written.join("\0") });

      const { top } = this.repository;
      for (const path of this.differing("D")) {
        // Only the folder is looked up, since a link must go itself, and not what it leads to.
        const folder = locate(top, posix.dirname(path));
        rmSync(join(folder, posix.basename(path)), { force: true });
        removeEmptyFolders(folder, top);
      }
      for (const path of written) {
        mkdirSync(dirname(join(top, path)), { recursive: true });
        renameSync(join(drafts, path), join(top, path));
      }
      run(this.root, ["update-ref", this.baseRef, "HEAD"]);
      this.handOverIgnored();
      return true;
    });
  }

  /** Until anyone has worked in it, all that git ignores there is what the set-up command made. */
  spareSetUp(): void {
    const { setUp, isUnused, restored } = this.notes;
    if (!setUp || !isUnused) return;
    this.note({ spare: digestsOf(ignoredIn(this.top).filter(({ path }) => !restored?.includes(path))) });
  }

  /** Removes it with its branch, unless either holds work that the project lacks, and says whether it did. */
  removeIfMerged(): boolean {
    const { tip } = this;
    // Whoever deleted the branch too meant to discard the work.
    if (tip && !this.exists && !this.backup.isEmpty) this.create();
    const isMerged = (folder: string, commit: string) =>
      askGit(folder, ["merge-base", "--is-ancestor", commit, this.baseRef]) !== undefined;
    const isClean = () => askGit(this.root, ["status", "--porcelain", "--untracked-files=normal", ...ALL_CODE]) === "";
    if (tip && !isMerged(this.project, tip)) return false;
    const holdsNothing = this.exists
      ? isClean() && isMerged(this.root, "HEAD") && this.strayDocuments.length === 0 && this.ignoredWork.length === 0
      : listFolder(this.project, this.folder).length === 0;
    if (!holdsNothing) return false;
    this.backup.discard();

    // Moved aside first: a folder that is half deleted would look like work.
    const discarded = `${LOCAL}/tmp/${basename(this.folder)}`;
    remove(this.project, discarded);
    if (existsSync(this.top)) renameSync(this.top, prepare(this.project, discarded));
    askGit(this.project, ["worktree", "remove", "--force", "--force", this.top]);
    this.unlockRefs();
    const succeeds = (...args: string[]) => askGit(this.project, [...UNATTENDED, ...args]) !== undefined;
    const areRefsGone =
      (!tip || succeeds("branch", "--delete", "--force", this.branch)) && succeeds("update-ref", "-d", this.baseRef);
    for (const path of [discarded, this.briefFile]) remove(this.project, path);
    // While the notes are there, each step tries again.
    if (areRefsGone) remove(this.project, `${this.folder}.json`);
    return true;
  }

  /** Not what the project has too, such as the settings that were lent for the checks. */
  private get ignoredWork() {
    const { spare = {} } = this.notes;
    const isNew = (file: string) => !isSameFile(this.repository.top, this.top, file);
    return ignoredIn(this.top)
      .filter(({ path, digest }) => spare[path] !== digest)
      .map((ignored) => ({ ...ignored, files: ignored.files.filter(isNew) }))
      .filter(({ files }) => files.length > 0);
  }

  /** The project gets them as it would have from a unit that was built in place, except that none of its own is replaced. */
  private handOverIgnored(): void {
    const work = this.ignoredWork;
    if (work.length === 0) return;
    const aside = `${KEPT}/${basename(this.folder)}-${randomHex(4)}`;
    const draft = prepare(this.project, `${LOCAL}/tmp/ignored`);
    const destination = { top: this.repository.top, aside: join(this.project, aside), draft };
    const outcomes = groupBy(
      work.flatMap(({ files }) => files),
      (file) => handOver(file, this.top, destination),
    );
    const named = (files: string[]) =>
      listSome(
        files.map((file) => oneLine(file, 120)),
        5,
      );
    const told = [...outcomes].map(([outcome, files]) =>
      outcome === "brought"
        ? `Now in the project, though no gate shows them and no commit will hold them: ${named(files)}.`
        : `Kept in ${aside}, since the project has its own: ${named(files)}.`,
    );
    this.note({
      spare: { ...this.notes.spare, ...digestsOf(work) },
      handedOver: `Tell the person that the unit "${this.unit}" made files that git ignores. ${told.join(" ")}`,
    });
  }

  private noteConflicts(): string[] {
    const conflicts = namesIn(run(this.top, ["diff", "--name-only", "--diff-filter=U", "-z"]));
    if (conflicts.length > 0) this.note({ conflicts });
    return conflicts;
  }

  /** The commit of its branch, if it has one. */
  private get tip(): string | undefined {
    return askGit(this.project, ["rev-parse", "--verify", "--quiet", `refs/heads/${this.branch}`]);
  }

  /** A git that was killed leaves its lock, and then refuses for ever. Only the engine moves these two refs. */
  private unlockRefs(): void {
    for (const ref of [`refs/heads/${this.branch}`, this.baseRef])
      discard(join(commonDirOf(this.repository), `${ref}.lock`));
  }

  /** From the repository's top, by the letters of git's `--diff-filter`. */
  private differing(filter: string): string[] {
    const flags = ["-r", "--name-only", "-z", "--ignore-submodules", `--diff-filter=${filter}`];
    return namesIn(run(this.root, ["diff-tree", ...flags, this.baseRef, "HEAD", ...ALL_CODE]));
  }

  private get top(): string {
    return join(this.project, this.folder);
  }

  /** Without its `.git` file, git would take the folder for a part of the project, and act on that. */
  private get own(): Repository {
    const own = repositoryOf(this.top);
    if (own?.top === this.top) return own;
    throw new WorkflowError({
      code: "GIT_FAILED",
      message: `${this.folder} is no worktree any more.`,
      fix: "Run `aidlc next`.",
    });
  }

  private get isCheckedOut(): boolean {
    const { gitDir } = this.own;
    // After the project has moved, the two no longer find each other.
    if (!existsSync(gitDir)) askGit(this.project, ["worktree", "repair", this.top]);
    return existsSync(join(this.own.gitDir, "index"));
  }

  /** A commit of the project's code as it is on disk: `parent` itself, if that holds the same. */
  private snapshotOn(parent: string): string {
    const tree = withIndexCopy(this.project, this.repository, (env) => {
      run(this.project, ["add", "--all", "--", ":/"], { env });
      run(this.project, ["reset", "--quiet", parent, "--", WORKSPACE], { env });
      return run(this.project, ["write-tree"], { env });
    });
    const [commit = "", known] = run(this.project, ["rev-parse", parent, `${parent}^{tree}`]).split("\n");
    return tree === known
      ? commit
      : run(this.project, ["commit-tree", tree, "-p", commit, "-m", "The project as it stands"]);
  }
}

const digestsOf = (ignored: { path: string; digest: string }[]) =>
  Object.fromEntries(ignored.map(({ path, digest }) => [path, digest]));

const statsOf = (folder: string, path: string) =>
  existsSync(join(folder, path)) ? lstatSync(join(folder, path)) : undefined;

const isSameFile = (one: string, other: string, path: string): boolean =>
  [one, other].every((folder) => statsOf(folder, path)?.isFile()) &&
  readFileSync(join(one, path)).equals(readFileSync(join(other, path)));
