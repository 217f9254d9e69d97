// The forges that aidlc can work with, one row each. Other code reads the row, and does not branch on the name.
import { GITHUB } from "./github.ts";
import { GITLAB } from "./gitlab.ts";

/** A repository on a forge. `path` is `owner/name`, with any groups between. */
export interface Project {
  forge: Forge;
  host: string;
  path: string;
  /** Set if no remote names the repository. `path` is then empty, and the program runs here to choose one itself. */
  chosenIn?: string;
}

export interface Comment {
  author: string;
  text: string;
}

export interface Issue {
  title: string;
  body: string;
  url: string;
  isOpen: boolean;
  isConfidential?: boolean;
  comments: Comment[];
}

export interface Pull {
  /** What the forge's API calls it, where that is not the number. */
  id?: string;
  number: number;
  url: string;
  body: string;
}

/** A branch and the repository that it is pushed to, which may be a fork. */
export interface Head {
  project: Project;
  branch: string;
}

export interface Draft {
  head: Head;
  base: string;
  title: string;
  body: string;
}

/** An unresolved discussion, or the summary of a review that asks for changes. One about the pull request as a whole has no `path`. */
export interface OpenThread {
  path?: string;
  line?: number;
  /** The line has changed since, so its number is that of an earlier commit. */
  outdated?: boolean;
  comments: Comment[];
}

export interface Forge {
  title: string;
  program: string;
  /** Where to get the program. */
  homepage: string;
  /** The public service, and the other names under which git reaches it. */
  hosts: readonly [string, ...string[]];
  /** The variable that tells the program which host to use. */
  hostVariable: string;
  /** Where a repository keeps the text that a new pull request starts from, in the order in which the forge looks. */
  templates: readonly RegExp[];
  readIssue(project: Project, number: number): Issue;
  /** The open pull request of a branch. */
  findPull(project: Project, head: Head): Pull | undefined;
  /** Returns its URL. */
  openDraft(project: Project, draft: Draft): string;
  replaceBody(project: Project, pull: Pull, body: string): void;
  readOpenThreads(project: Project, pull: Pull): OpenThread[];
}

export const FORGES = { github: GITHUB, gitlab: GITLAB } satisfies Record<string, Forge>;
