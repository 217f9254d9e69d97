// Follows the git commands of a shell line, to tell which commits it would bring to the trunk or take past git's hooks.

import { askGit, namesIn } from "../../core/files/git.ts";
import { PUSH_OPTION_WITH_VALUE } from "../../core/shell/git-words.ts";
import { operandsOf } from "../../core/shell/read.ts";
import type { Commits } from "../../engine/verify/unapproved-commits.ts";
import type { GitCall } from "../shell-effects.ts";

export interface Landing {
  way: "push" | "merge" | "pull request" | "no-verify";
  commits: Commits[];
  /** The refs that have no need of these commits' ancestors. */
  known: string[];
  /** Set where only the commit that is about to be made is concerned: its files. */
  only?: string[];
}

const HEADS = "refs/heads/";
const TAKES_VALUE = {
  commit:
    /^(?:-[a-z]*[mFCct]|--(?:message|file|author|date|fixup|squash|trailer|template|cleanup|re(?:use|edit)-message))$/,
  merge: /^(?:-[a-z]*[mFsX]|--(?:message|file|strategy|strategy-option|into-name|onto|exec))$/,
  push: PUSH_OPTION_WITH_VALUE,
  gh: /^(?:-[RbFtA]|--(?:repo|body|body-file|subject|author-email|match-head-commit))$/,
  glab: /^(?:-[Rm]|--(?:repo|message|squash-message|sha))$/,
};

/** Each flag by itself: `-an` gives `-a` and `-n`. The rest of a bundle after a letter that takes a value is that value. */
function flagsOf(args: readonly string[], takesValue: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const flags = args.slice(0, end).filter((arg, at) => arg.startsWith("-") && !takesValue.test(args[at - 1] ?? ""));
  const lettersOf = (bundle: string) => [...bundle.slice(1).replace(/(?<=[mFCcSo]|u(?=no|all)).*/s, "")];
  return flags.flatMap((flag) => (flag.startsWith("--") ? flag : lettersOf(flag).map((letter) => `-${letter}`)));
}

/** git takes any unambiguous start of a long option, and an empty hooks path does the same as the option. */
const skipsHooks = ({ options }: GitCall, flags: readonly string[]) =>
  flags.some((flag) => /^--no-veri(?:fy?)?$/.test(flag)) || options.some((option) => /^core\.hookspath=/i.test(option));

/** A repository as the line's earlier commands would leave it. */
export class Rehearsal {
  readonly landings: Landing[] = [];
  private readonly moved = new Map<string, Commits[]>();
  private readonly added: string[] = [];

  /** `trunk` is a short name. `branch` is the full name of the current branch, or `HEAD` where there is none. */
  constructor(
    private readonly root: string,
    private readonly trunk: string,
    private branch: string,
  ) {}

  run(call: GitCall): void {
    const [verb, ...args] = call.args;
    if (args.includes("--help") || args.includes("--dry-run")) return;
    if (call.program !== "git") this.mergeRequest(call);
    else if (verb === "checkout" || verb === "switch") this.switchTo(args);
    else if (verb === "add") this.add(call.cwd, args);
    else if (verb === "commit") this.commit(call, args);
    else if (verb === "merge" || verb === "rebase") this.merge(call, operandsOf(args, TAKES_VALUE.merge));
    else if (verb === "pull") this.pull(call, operandsOf(args, TAKES_VALUE.merge));
    else if (verb === "push") this.push(call, args);
  }

  private ask(...args: string[]): string | undefined {
    return askGit(this.root, args) || undefined;
  }

  private get trunkRefs(): string[] {
    return [HEADS + this.trunk, `refs/remotes/origin/${this.trunk}`];
  }

  /** A name that the shell would substitute is nearly always that of the current branch. */
  private refOf(name: string): string | undefined {
    if (name === "HEAD" || name === "@" || name.includes("$")) return this.branch;
    if (this.moved.has(HEADS + name)) return HEADS + name;
    return this.ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", name === "-" ? "@{-1}" : name);
  }

  private commitsOf(name: string): Commits[] {
    const ref = this.refOf(name);
    const known = this.moved.get(ref ?? name);
    if (known) return known;
    const tip = this.ask("rev-parse", "--verify", "--quiet", `${ref ?? name}^{commit}`);
    const isOfBranch = !ref && tip && this.ask("merge-base", tip, "HEAD") === tip;
    return tip ? [{ tip, ref: isOfBranch ? this.branch : ref }] : [];
  }

  private switchTo(args: string[]): void {
    const [name = args.includes("-") ? "-" : "", start = "HEAD"] = operandsOf(args);
    if (args.some((arg) => /^(?:-[a-z]*[bBcC]|--create)$/.test(arg))) {
      this.moved.set(HEADS + name, this.commitsOf(start));
      this.branch = HEADS + name;
    } else if (name && !args.includes("--") && operandsOf(args).length < 2) {
      const ref = this.refOf(name);
      if (ref?.startsWith(HEADS)) this.branch = ref;
    }
  }

  /** The changed files among `pathspecs`, by their paths from the project's root. */
  private changed(cwd: string, pathspecs: readonly string[], withNew: boolean): string[] {
    const specs = pathspecs.length === 0 || pathspecs.some((each) => each.includes("$")) ? [":/"] : pathspecs;
    const which = ["--modified", ...(withNew ? ["--others", "--exclude-standard"] : [])];
    const prefix = this.ask("rev-parse", "--show-prefix") ?? "";
    return namesIn(askGit(cwd, ["ls-files", "-z", "--full-name", ...which, "--", ...specs]))
      .filter((path) => path.startsWith(prefix))
      .map((path) => path.slice(prefix.length));
  }

  private add(cwd: string, args: string[]): void {
    this.added.push(...this.changed(cwd, operandsOf(args), !args.includes("-u") && !args.includes("--update")));
  }

  private commit(call: GitCall, args: string[]): void {
    const [flags, pathspecs] = [flagsOf(args, TAKES_VALUE.commit), operandsOf(args, TAKES_VALUE.commit)];
    const takesAll = flags.includes("-a") || flags.includes("--all");
    const pending = [
      ...namesIn(this.ask("diff", "--cached", "--name-only", "--relative", "-z")),
      ...this.added,
      ...(takesAll || pathspecs.length > 0 ? this.changed(call.cwd, pathspecs, false) : []),
    ];
    const [own, ...merged] = this.commitsOf("HEAD");
    if (!own) return;
    const commits = [{ ...own, pending: [...(own.pending ?? []), ...pending] }];
    this.moved.set(this.branch, [...commits, ...merged]);
    if (flags.includes("-n") || skipsHooks(call, flags)) {
      const amended = flags.includes("--amend") ? this.ask("show", "--format=", "--name-only", "--relative", "-z") : "";
      const only = [...pending, ...namesIn(amended)];
      this.landings.push({ way: "no-verify", commits, known: this.trunkRefs, only });
    }
  }

  private merge(call: GitCall, names: string[]): void {
    const named = call.args.includes("-") ? [...names, "-"] : names;
    const commits = named.flatMap((name) => this.commitsOf(name));
    this.moved.set(this.branch, [...this.commitsOf("HEAD"), ...commits]);
    if (this.branch === HEADS + this.trunk) this.landings.push({ way: "merge", commits, known: this.trunkRefs });
    else if (skipsHooks(call, flagsOf(call.args, TAKES_VALUE.merge)))
      this.landings.push({ way: "no-verify", commits, known: [this.branch, ...this.trunkRefs] });
  }

  private pull(call: GitCall, [remote, ...names]: string[]): void {
    const others = names.filter((name) => name !== this.trunk);
    this.merge(
      call,
      others.map((name) => (remote === "." ? name : `${remote}/${name}`)),
    );
  }

  private push(call: GitCall, args: string[]): void {
    const flags = flagsOf(args, TAKES_VALUE.push);
    const has = (...names: string[]) => names.some((name) => flags.includes(name));
    if (has("-n", "-d", "--delete")) return;
    const stored = namesIn(this.ask("config", "-z", "--get-regexp", "^(branch|push|remote)\\.")).map((each) =>
      each.replace("\n", "="),
    );
    const settings = (key: string) =>
      [...stored, ...call.options].flatMap((each) => (each.startsWith(`${key}=`) ? each.slice(key.length + 1) : []));
    const setting = (key: string) => settings(key).at(-1);
    const upstream = (ref: string, key: string) => setting(`branch.${ref.slice(HEADS.length)}.${key}`);
    const [remote = upstream(this.branch, "remote") ?? "origin", ...given] = operandsOf(args, TAKES_VALUE.push);
    const mode = setting("push.default");
    const configured = settings(`remote.${remote}.push`);
    const bare =
      mode === "matching" ? ":" : `HEAD:${(mode !== "current" && upstream(this.branch, "merge")) || this.branch}`;
    const implied = has("--all", "--branches", "--mirror")
      ? [":"]
      : has("--tags")
        ? []
        : configured.length > 0
          ? configured
          : [bare];

    const refspecs = (given.length > 0 ? given : implied).flatMap((refspec) =>
      refspec === ":" || refspec.includes("*") ? [this.trunk, "HEAD"] : refspec.replace(/^\+/, ""),
    );
    for (const [source = "", named] of refspecs.map((refspec) => refspec.split(":"))) {
      const ref = source && this.refOf(source);
      const target = named ?? ((ref && /^(?:upstream|tracking)$/.test(mode ?? "") && upstream(ref, "merge")) || ref);
      const commits = () => (source ? this.commitsOf(source) : []);
      const short = target?.includes("$") ? this.branch : target;
      const theirs = [`refs/remotes/origin/${this.trunk}`, `refs/remotes/${remote}/${this.trunk}`];
      if (short?.replace(/^(?:refs\/)?heads\//, "") === this.trunk)
        this.landings.push({ way: "push", commits: commits(), known: remote === "." ? this.trunkRefs : theirs });
      else if (skipsHooks(call, flags)) this.landings.push({ way: "no-verify", commits: commits(), known: theirs });
    }
  }

  /** Only the forge knows which branch a number stands for, so it is taken for the current one. */
  private mergeRequest({ program, args }: GitCall): void {
    const [noun, verb, name = ""] = operandsOf(args, program === "gh" ? TAKES_VALUE.gh : TAKES_VALUE.glab);
    const isMerge = (noun === "pr" || noun === "mr") && (verb === "merge" || verb === "accept");
    if (!isMerge || args.includes("--disable-auto")) return;
    const branches = /^(?:[#!]?\d*|https?:.*)$/.test(name) ? ["HEAD"] : [name, `origin/${name}`];
    const commits = branches.flatMap((each) => this.commitsOf(each));
    this.landings.push({ way: "pull request", commits, known: this.trunkRefs });
  }
}
