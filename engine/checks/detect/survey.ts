// Every project in a repository, whatever its ecosystem, and which of them use which.
import { cargoProjects } from "./cargo.ts";
import { goProjects } from "./go.ts";
import { gradleProjects, mavenProjects } from "./jvm.ts";
import { nodeProjects } from "./node.ts";
import { isPackage, type Project } from "./project.ts";
import { pythonProjects } from "./python.ts";
import { Tree, upwardsFrom } from "./tree.ts";

const READERS = [nodeProjects, pythonProjects, goProjects, cargoProjects, mavenProjects, gradleProjects];

export class Survey {
  readonly tree: Tree;
  /** Includes fixtures and examples, since a workspace's own commands may run them. */
  readonly projects: readonly Project[];
  private readonly byFolder = new Map<string, Project[]>();
  private readonly needs = new Map<Project, Project[]>();

  constructor(root: string, commit?: string) {
    this.tree = new Tree(root, commit);
    this.projects = READERS.flatMap((read) => read(this.tree));
    for (const project of this.projects) this.byFolder.set(project.folder, [...this.in(project.folder), project]);
  }

  in(folder: string): Project[] {
    return this.byFolder.get(folder) ?? [];
  }

  /** The projects that own their files. A fixture's files count as data of the project around it. */
  get owners(): Project[] {
    return this.projects.filter((project) => isPackage(project) || project.workspace !== undefined);
  }

  membersOf(workspace: string, family: Project["family"]): Project[] {
    return this.projects.filter((each) => each.workspace === workspace && each.family === family);
  }

  /** The projects that one uses directly. A path into a project stands for that project. */
  usedBy(project: Project): Project[] {
    const holderOf = (path: string) =>
      upwardsFrom(path)
        .map((folder) => this.in(folder).filter(({ family }) => family === project.family))
        .find((found) => found.length > 0) ?? [];
    const used =
      this.needs.get(project) ?? project.needs().flatMap((path) => (path.startsWith("..") ? [] : holderOf(path)));
    this.needs.set(project, used);
    return used.filter((each) => each !== project);
  }
}
