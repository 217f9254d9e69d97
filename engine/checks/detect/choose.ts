// Of a project's commands, the fewest that still run every step that a change may break.
import { affectedBy, inDependencyOrder } from "./affected.ts";
import { type Family, kindOf } from "./languages.ts";
import { NEVER_A_PACKAGE } from "./project.ts";
import { type Step, stepsOf } from "./steps.ts";
import { Survey } from "./survey.ts";
import { isWithin, parentOf, upwardsFrom } from "./tree.ts";

interface Placed {
  folder: string;
  command: string;
}

/** Their tools stop at the next manifest, where others collect whatever lies below their folder. */
const BY_MODULE: readonly (Family | undefined)[] = ["go", "rust", "jvm"];
/** Other languages load these as extensions, with no dependency that could be read. */
const NATIVE: readonly (Family | undefined)[] = ["rust", "c"];

/** Whether a step may run code of a family that lies in a package below its folder. */
function reachesDown({ family, isDriver }: Step, below: Family | undefined): boolean {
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
    // Data and documents in a package are of the package's language.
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
        familiesIn(folder).some((family) => reachesDown(step, family)),
    );
  const hasOwn = (folder: string) =>
    commands.some(({ placed, steps }) => placed.folder === folder || steps.some((step) => step.folder === folder));
  // For a changed package with no command of its own, the nearest one above has to answer, whatever it seems to run.
  const answering = new Set(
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
      answering.has(placed.folder) || (steps.length === 0 && (paths.length === 0 || folders.has(placed.folder)));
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
