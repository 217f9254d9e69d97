// The forges that aidlc can work with, one row each. Other code reads the row, and does not branch on the name.
import { GITHUB } from "./github.ts";
import { GITLAB } from "./gitlab.ts";

/** A repository on a forge. `path` is `owner/name`, with any groups between. */
export interface Project {
  forge: Forge;
  host: string;
  path: string;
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
  readIssue(project: Project, number: number): Issue;
}

export const FORGES = { github: GITHUB, gitlab: GITLAB } satisfies Record<string, Forge>;
