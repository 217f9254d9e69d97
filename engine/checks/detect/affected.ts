// Which folders a change may break: those that hold it, those that share the changed file, and all that use any of them.
import { type Family, kindOf } from "./languages.ts";
import type { Project } from "./project.ts";
import type { Survey } from "./survey.ts";
import { isWithin, parentOf, upwardsFrom } from "./tree.ts";

export interface Affected {
  /** The folders that hold a changed file other than a document. */
  changed: Set<string>;
  /** Each folder that may be broken, with the families of the code concerned. An absent family may be any. */
  folders: Map<string, Set<Family | undefined>>;
}

/**
 * `packages` are the folders that config gives commands, which need have no manifest. A changed path that ends in `/`
 * stands for that folder's own files.
 */
export function affectedBy(survey: Survey, packages: readonly string[], paths: readonly string[]): Affected {
  const projects = [...new Set([...survey.owners, ...packages.flatMap((folder) => survey.in(folder))])];
  const places = new Set(["", ...packages, ...projects.map(({ folder }) => folder)]);
  const bare = [...places].filter((folder) => survey.in(folder).length === 0);
  const [changed, folders, broken] = [new Set<string>(), new Map() as Affected["folders"], new Set<Project>()];
  const note = (folder: string, family?: Family) => folders.set(folder, (folders.get(folder) ?? new Set()).add(family));

  const seen = new Set<string>();
  for (const path of paths) {
    const { role, family } = path.endsWith("/") ? { role: "test", family: undefined } : kindOf(path);
    const above = upwardsFrom(parentOf(path));
    const owner = above.find((folder) => places.has(folder)) ?? "";
    const id = [owner, role, family].join("\0");
    if (seen.has(id)) continue;
    seen.add(id);

    note(owner, family);
    if (role !== "document") changed.add(owner);
    if (role === "document" || role === "test") continue;
    // A script among another language's code belongs to the nearest project of its own language too.
    const home = above.find((folder) => projects.some((each) => each.folder === folder && each.family === family));
    const isBelow = (project: Project) =>
      isWithin(project.folder, owner) &&
      (project.family === family || !projects.some((each) => each.family === family));
    // In every other language, what a project uses can be read from its files. Python takes whatever is on its path.
    const isShared = (project: Project) =>
      role !== "source" || home === undefined
        ? isBelow(project)
        : project.family === family &&
          (project.folder === home || (isBelow(project) && (project.workspace === home || family === "python")));
    for (const project of projects) if (project.folder === owner || isShared(project)) broken.add(project);
    for (const folder of bare) if (isWithin(folder, owner)) note(folder, family);
  }

  const users = new Map<Project, Project[]>();
  for (const user of broken.size > 0 ? projects : [])
    for (const used of survey.usedBy(user)) users.set(used, [...(users.get(used) ?? []), user]);
  for (const project of broken) {
    note(project.folder, project.family);
    for (const user of users.get(project) ?? []) broken.add(user);
  }
  return { changed, folders };
}

/** The folders with each one after those that it uses, and otherwise after those within it. */
export function inDependencyOrder(survey: Survey, folders: readonly string[]): string[] {
  const [ordered, seen] = [[] as string[], new Set<string>()];
  function visit(folder: string): void {
    if (seen.has(folder)) return;
    seen.add(folder);
    for (const project of survey.in(folder)) for (const used of survey.usedBy(project)) visit(used.folder);
    ordered.push(folder);
  }
  const holdsOthers = (folder: string) => Number(folders.some((each) => each !== folder && isWithin(each, folder)));
  for (const folder of folders.toSorted((a, b) => holdsOthers(a) - holdsOthers(b) || Number(!a) - Number(!b)))
    visit(folder);
  return ordered.filter((folder) => folders.includes(folder));
}
