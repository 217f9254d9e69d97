// Detects the commands with which a project tests, lints, type-checks and builds itself, from its own files.

import type { ChecksConfig, Commands } from "../../core/model/config.ts";
import { PROJECT_CHECKS, type ProjectCheckName } from "../../core/model/terms.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { programIn } from "./detect/languages.ts";
import { MAKEFILES, makeCommands } from "./detect/make.ts";
import { isPackage } from "./detect/project.ts";
import { type Step, stepsOf } from "./detect/steps.ts";
import { Survey } from "./detect/survey.ts";

/** A person has to confirm the list, and cannot review more packages than this. */
const MOST_PACKAGES = 500;

/** Reads the working tree, or the files of `commit` if one is given. */
export function detectChecks(root: string, commit?: string): ChecksConfig {
  const survey = new Survey(root, commit);
  const tested = survey.tree
    .foldersWith(new RegExp(`^(?:${MAKEFILES.join("|")})$`))
    .filter((folder) => isPackage({ folder }) && makeCommands(survey.tree, folder, "test").length > 0);
  const folders = new Set([...survey.projects.filter(isPackage).map(({ folder }) => folder), ...tested]);
  const own = commandsIn(survey, "");
  // Skip a product's website. Its dependencies are seldom installed, so its build would fail whatever the change.
  const isWebsite = (folder: string, { test }: Commands) =>
    Object.keys(own).length > 0 &&
    !test &&
    survey.in(folder).every(({ workspace }) => workspace === undefined) &&
    /(?:^|\/)(?:website|site|www)$/.test(folder);
  const packages = [...folders]
    .filter(Boolean)
    .sort(byCodeUnit)
    .map((folder) => [folder, commandsIn(survey, folder)] as const)
    .filter(([folder, commands]) => Object.keys(commands).length > 0 && !isWebsite(folder, commands))
    .slice(0, MOST_PACKAGES);
  return packages.length > 0 ? { ...own, packages: Object.fromEntries(packages) } : own;
}

function commandsIn(survey: Survey, folder: string): Commands {
  return Object.fromEntries(
    PROJECT_CHECKS.flatMap((kind) => {
      const commands = commandsOfKind(survey, folder, kind);
      return commands.length > 0 ? [[kind, commands.length > 1 ? commands : commands[0]]] : [];
    }),
  );
}

/** One command for each language in the folder. A project's own script or target wins over the language's default. */
function commandsOfKind(survey: Survey, folder: string, kind: ProjectCheckName): string[] {
  const projects = survey.in(folder);
  const best = (commands: string[] = []) => {
    const usable = commands
      .map((command) => ({ command, steps: stepsOf(survey, folder, command) }))
      .filter(({ steps }) => kind !== "lint" || steps.length === 0 || !steps.every(rewritesFiles));
    return usable.find(({ steps }) => !steps.some(keepsWatching)) ?? usable[0] ?? [];
  };
  const offeredBy = (isScripted: boolean) =>
    projects.filter(({ family }) => (family === "node") === isScripted).flatMap((each) => best(each.commands()[kind]));
  const offers = [...offeredBy(true), best(makeCommands(survey.tree, folder, kind)), ...offeredBy(false)].flat();

  const calls = (outer: Step[], inner: Step[]) =>
    inner.length < outer.length && inner.every(({ key }) => outer.some((step) => step.key === key));
  // If the folder has only one language, an unknown program is assumed to be for that language.
  const [onlyFamily, another] = new Set(projects.map(({ family }) => family));
  const [commands, served] = [[] as string[], new Set<Step["family"]>()];
  for (const { command, steps } of offers.filter((offer) => !offers.some((other) => calls(other.steps, offer.steps)))) {
    const families = steps.map((step) => step.family ?? (another ? undefined : onlyFamily));
    if (commands.length > 0 && families.every((family) => served.has(family))) continue;
    commands.push(command);
    // Only steps in this folder count. Those that run in a package below do not cover this folder's code.
    for (const [index, step] of steps.entries()) if (step.folder === folder) served.add(families[index]);
  }
  return commands;
}

const keepsWatching = ({ words }: Step) => words.some((word) => /^--watch(?:All)?(?:=true)?$|^watch$/.test(word));

/** A formatter or fixer repairs what it finds and then passes, so it checks nothing and edits the person's files. */
function rewritesFiles({ words, passed }: Step): boolean {
  const given = [...words.map(programIn), ...passed];
  if (
    given.some((word) =>
      /^--(?:check|diff|dry-run|no-fix|fix=false|exit-non-zero-on-fix|set-exit-if-changed)/.test(word),
    )
  )
    return false;
  const line = given.join(" ");
  return (
    given.some((word) => /^--(?:fix(?:-only)?|write|apply(?:-unsafe)?|in-place)$/.test(word)) ||
    /(?:^| )(?:black|isort|ruff format|(?:cargo|go|deno|dprint) fmt)(?: |$)/.test(line) ||
    /(?:^| )(?:prettier|gofmt|goimports|gofumpt) (?:.* )?-w(?: |$)/.test(line)
  );
}
