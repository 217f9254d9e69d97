// The description of a project that every ecosystem's reader returns.
import type { ProjectCheckName } from "../../../core/model/terms.ts";
import type { Family } from "./languages.ts";

export interface Project {
  folder: string;
  family: Family;
  /** The name by which a dependency or a filter refers to the project. */
  name?: string;
  /** The folder of the workspace, reactor or build that lists it as a member. */
  workspace?: string;
  /** Folders whose code it uses. */
  needs(): string[];
  /** For each kind, the commands that may serve, the likeliest first. */
  commands(): Partial<Record<ProjectCheckName, string[]>>;
}

export const MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "setup.py",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
];

const folderNamed = (names: string) => new RegExp(`(?:^|/)(?:${names})(?:/|$)`, "i");

/** Folders of test data and third-party code. They are not packages even if a workspace lists them. */
export const NEVER_A_PACKAGE = folderNamed(
  "node_modules|vendor(?:ed)?|third[_-]?party|(?:[\\w-]+[_-])?fixtures?|__\\w*fixtures__|test[_-]?data|_?examples?|samples?",
);

/** A project in one of these folders is only a helper of the real one, unless a workspace lists it. */
const AUXILIARY = folderNamed(
  "\\.[^/]+|templates?|tests?|__tests__|docs?|bench(?:es|marks?)?|fuzz|playgrounds?|[^/]*\\{\\{[^/]*",
);

export const isPackage = ({ folder, workspace }: Pick<Project, "folder" | "workspace">): boolean =>
  !NEVER_A_PACKAGE.test(folder) && !AUXILIARY.test(workspace === undefined ? folder : workspace);
