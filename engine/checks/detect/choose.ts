// Chooses the fewest of a project's commands that still run every step that a change may break.
import { addTo } from "../../../core/groups.ts";
import { type Family, kindOf } from "./languages.ts";
import { NEVER_A_PACKAGE, type Project } from "./project.ts";
import { type Step, stepsOf } from "./steps.ts";
import { Survey } from "./survey.ts";
import { isWithin, parentOf, upwardsFrom } from "./tree.ts";

interface Placed {
  folder: string;
  command: string;
}

/** The tools of these families stop at the next manifest. Other tools collect everything below their folder. */
const BY_MODULE: readonly (Family | undefined)[] = ["go", "rust", "jvm"];
/** Other languages load native code as extensions, without declaring a dependency on it. */
const NATIVE: readonly (Family | undefined)[] = ["rust", "c"];

/** Whether a step may run code of a family that lies in a package below its folder. */
function runsCodeBelow({ family, isDriver }: Step, below: Family | undefined): boolean {
  if (!family) return true;
  if (family === below) return isDriver || !BY_MODULE.includes(family);
  return !below || NATIVE.includes(below);
}

/** `packages` are all the folders in config, with or without a command of this kind. No paths means the whole project. */
export function chooseCommands<T extends Placed>(
  root: string,
  all: T[],
  packages: string[],
  paths: readonly string[],
): T[] {
  const survey = new Survey(root);
  const exists = (folder: string) => survey.tree.has(folder, "");
  const commands = all
    .filter(({ folder }) => exists(folder))
    .map((placed) => ({ placed, steps: stepsOf(survey, placed.folder, placed.command) }));
  const { changed, folders } = affectedBy(survey, packages.filter(exists), paths);

  const familiesIn = (folder: string) => {
    const noted = [...(folders.get(folder) ?? [])];
    // A change to a package's data or documents counts as a change in the package's language.
    const own = survey.in(folder).map(({ family }) => family);
    return own.length > 0 ? [...own, ...noted.filter(Boolean)] : noted;
  };
  const isDue = (step: Step) =>
    paths.length === 0 ||
    (step.isDriver ? changed.has(step.folder) : folders.has(step.folder)) ||
    [...folders.keys()].some(
      (folder) =>
        folder !== step.folder &&
        isWithin(folder, step.folder) &&
        familiesIn(folder).some((family) => runsCodeBelow(step, family)),
    );
  const hasOwn = (folder: string) =>
    commands.some(({ placed, steps }) => placed.folder === folder || steps.some((step) => step.folder === folder));
  // A changed package without a command of its own is covered by the nearest command above, whatever that runs.
  const responsible = new Set(
    [...changed].map((folder) =>
      hasOwn(folder)
        ? folder
        : upwardsFrom(folder).find((above) => commands.some(({ placed }) => placed.folder === above)),
    ),
  );

  const [chosen, covered] = [new Set<(typeof commands)[number]>(), new Set<string>()];
  for (const command of commands.toSorted(
    (a, b) => a.steps.length - b.steps.length || b.placed.folder.length - a.placed.folder.length,
  )) {
    const { placed, steps } = command;
    const isOwn =
      responsible.has(placed.folder) || (steps.length === 0 && (paths.length === 0 || folders.has(placed.folder)));
    const isNeeded = steps.some((step) => !covered.has(step.key) && (isOwn || isDue(step)));
    if (!isNeeded && !(isOwn && steps.length === 0)) continue;
    chosen.add(command);
    for (const { key } of steps) covered.add(key);
  }
  const runners = new Map<string, number>();
  const count = (steps: Step[], by: number) => {
    for (const key of new Set(steps.map((step) => step.key))) runners.set(key, (runners.get(key) ?? 0) + by);
  };
  for (const { steps } of chosen) count(steps, 1);
  for (const command of chosen) {
    if (command.steps.length === 0 || command.steps.some(({ key }) => runners.get(key) === 1)) continue;
    chosen.delete(command);
    count(command.steps, -1);
  }

  // A change of documents alone still gets the root's commands, since a test may read any file.
  const kept = all.filter((placed) => [...chosen].some((each) => each.placed === placed));
  const due = kept.length > 0 || changed.size > 0 ? kept : all.filter(({ folder }) => folder === "");
  const order = inDependencyOrder(survey, [...new Set(due.map(({ folder }) => folder))]);
  return order.flatMap((folder) => due.filter((placed) => placed.folder === folder));
}

const NO_PRODUCT_CODE = /(?:^|\/)(?:\.[^/]+|docs)\/|\.d\.[cm]?ts$/;

/** The source files among `paths` that none of the test commands reaches, going by its folder and its language. */
export function filesNotCovered(root: string, tests: readonly Placed[], paths: readonly string[]): string[] {
  const sources = [...new Set(paths)].filter(
    (path) =>
      /source|test/.test(kindOf(path).role) && !NO_PRODUCT_CODE.test(path) && !NEVER_A_PACKAGE.test(parentOf(path)),
  );
  if (sources.length === 0) return [];
  const survey = new Survey(root);
  const steps = tests
    .flatMap(({ folder, command }): Pick<Step, "folder" | "family" | "isDriver">[] => {
      const own = stepsOf(survey, folder, command);
      return own.length > 0 ? own : [{ folder }];
    })
    .filter(({ isDriver }) => !isDriver);
  function isCovered(path: string): boolean {
    const { family } = kindOf(path);
    const module = upwardsFrom(parentOf(path)).find((folder) =>
      survey.in(folder).some((each) => each.family === family),
    );
    const isInModule = (folder: string) =>
      !BY_MODULE.includes(family) ||
      module === undefined ||
      isWithin(folder, module) ||
      survey.in(module).some((each) => each.workspace === folder && family === "jvm");
    return steps.some(
      (step) =>
        isWithin(path, step.folder) &&
        (!step.family || family === "c" || (step.family === family && isInModule(step.folder))),
    );
  }
  return sources.filter((path) => survey.tree.has("", path) && !isCovered(path));
}

// Finds the folders that a change may break: those that hold or share a changed file, and all that depend on them.

interface Affected {
  /** The folders that hold a changed file other than a document. */
  changed: Set<string>;
  /** Each folder that may be broken, with the language families concerned. Undefined stands for any family. */
  folders: Map<string, Set<Family | undefined>>;
}

/**
 * `packages` are the folders that have commands in the config, with or without a manifest. A changed path that ends in
 * `/` stands for that folder's own files.
 */
function affectedBy(survey: Survey, packages: readonly string[], paths: readonly string[]): Affected {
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
    // Other languages declare what they use, but Python imports whatever is on its path.
    const isShared = (project: Project) =>
      role !== "source" || home === undefined
        ? isBelow(project)
        : project.family === family &&
          (project.folder === home || (isBelow(project) && (project.workspace === home || family === "python")));
    for (const project of projects) if (project.folder === owner || isShared(project)) broken.add(project);
    for (const folder of bare) if (isWithin(folder, owner)) note(folder, family);
  }

  const dependents = new Map<Project, Project[]>();
  for (const user of broken.size > 0 ? projects : [])
    for (const used of survey.usedBy(user)) addTo(dependents, used, user);
  for (const project of broken) {
    note(project.folder, project.family);
    for (const user of dependents.get(project) ?? []) broken.add(user);
  }
  return { changed, folders };
}

/** Sorts the folders so that each follows those that it uses and, failing that, those within it. */
function inDependencyOrder(survey: Survey, folders: readonly string[]): string[] {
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
