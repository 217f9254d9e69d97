// Finds Python projects, the tools that they declare, and the environment that those are installed in.
import { foldName, shellWord } from "../../../core/text/phrases.ts";
import type { Project } from "./project.ts";
import {
  entriesOf,
  inFolder,
  isWithin,
  memberMatcher,
  nameOf,
  parentOf,
  pathUp,
  type Tree,
  textsOf,
  upwardsFrom,
  valueAt,
} from "./tree.ts";

const MANIFEST = /^(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|\.?pytest\.(?:ini|toml)|Pipfile|requirements.*\.txt)$/;
const REQUIREMENTS = /^(?:(?:[^/]*requirements[^/]*|requirements\/[^/]+|tests?\/requirements[^/]*)\.(?:txt|in))$/;
const SETTINGS_FILES = {
  pytest: ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"],
  ruff: ["ruff.toml", ".ruff.toml"],
  mypy: ["mypy.ini", ".mypy.ini"],
};
type Tool = keyof typeof SETTINGS_FILES;

const MANAGERS = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv" };

const pyprojectIn = (tree: Tree, folder: string) => tree.toml(folder, "pyproject.toml");

/** The name at the start of a requirement, spelt so that `My_Lib` and `my-lib` are the same. */
const distributionIn = (requirement: string) =>
  foldName(/^\s*([\w.-]*)/.exec(requirement)?.[1] ?? "").replace(/[_.]+/g, "-");

export function pythonProjects(tree: Tree): Project[] {
  const declared = tree.foldersWith(MANIFEST);
  const ownerOf = (folder: string) => upwardsFrom(folder).find((above) => declared.includes(above));
  // Tests with no manifest above them belong to the folder that holds their `tests` folder.
  const withConftest = tree
    .foldersWith(/^conftest\.py$|^pytest\.ini$/)
    .map((folder) => folder.replace(/(?:^|\/)tests?(?:\/.*)?$/, ""))
    .map((folder) => ownerOf(folder) ?? folder);
  const workspaces = declared.map((folder) => {
    const listed = (key: string) => textsOf(valueAt(pyprojectIn(tree, folder), "tool", "uv", "workspace", key));
    return { folder, lists: memberMatcher(folder, [...listed("members"), ...listed("exclude").map((g) => `!${g}`)]) };
  });
  const projects: Project[] = [...new Set([...declared, ...withConftest])].map((folder) => {
    const workspace = workspaces.findLast(({ lists }) => lists(folder))?.folder;
    const name = textsOf(valueAt(pyprojectIn(tree, folder), "project", "name")).map(distributionIn)[0];
    return {
      folder,
      family: "python",
      name,
      workspace,
      needs: () => [...pathSourcesOf(tree, folder), ...siblingsUsedBy(tree, folder, workspace ?? folder, projects)],
      commands: () => commandsIn(tree, folder, workspace, withConftest),
    };
  });
  return projects;
}

/** Each list of requirements in pyproject.toml, with the flag that uv needs to install it, if any. */
function requirementGroups(pyproject: unknown): { flag: string; requirements: string[] }[] {
  const byDefault = valueAt(pyproject, "tool", "uv", "default-groups") ?? ["dev"];
  const groups = valueAt(pyproject, "dependency-groups");
  const withIncluded = (name: string, seen: string[]): string[] =>
    entriesOf(valueAt(groups, name)).flatMap(([, item]) => {
      const [included] = textsOf(valueAt(item, "include-group"));
      return included && !seen.includes(included) ? withIncluded(included, [...seen, included]) : textsOf(item);
    });
  const always = [
    valueAt(pyproject, "project", "dependencies"),
    valueAt(pyproject, "tool", "uv", "dev-dependencies"),
    ...entriesOf(valueAt(pyproject, "tool", "pdm", "dev-dependencies")).map(([, list]) => list),
    ...entriesOf(valueAt(pyproject, "tool", "hatch", "envs")).map(([, env]) => valueAt(env, "dependencies")),
    poetryDependencies(pyproject).map(([name]) => name),
  ];
  return [
    { flag: "", requirements: always.flatMap(textsOf) },
    ...entriesOf(groups).map(([name]) => ({
      flag: byDefault === "all" || textsOf(byDefault).includes(name) ? "" : ` --group ${shellWord(name)}`,
      requirements: withIncluded(name, [name]),
    })),
    ...entriesOf(valueAt(pyproject, "project", "optional-dependencies")).map(([name, list]) => ({
      flag: ` --extra ${shellWord(name)}`,
      requirements: textsOf(list),
    })),
  ];
}

function poetryDependencies(pyproject: unknown): [string, unknown][] {
  const poetry = valueAt(pyproject, "tool", "poetry");
  const groups = entriesOf(valueAt(poetry, "group")).map(([, group]) => valueAt(group, "dependencies"));
  return [valueAt(poetry, "dependencies"), valueAt(poetry, "dev-dependencies"), ...groups].flatMap(entriesOf);
}

/** The lines of every requirements file, and of the other files that may list requirements. */
function requirementLines(tree: Tree, folder: string): string[] {
  const start = folder ? folder.length + 1 : 0;
  const lists = tree.files.filter((path) => isWithin(path, folder) && REQUIREMENTS.test(path.slice(start)));
  const others = ["setup.py", "setup.cfg", "tox.ini", "Pipfile"].map((name) => inFolder(folder, name));
  return [...lists, ...others].flatMap((path) => (tree.read("", path) ?? "").replace(/(?:^|\s)#.*/gm, "").split("\n"));
}

function pathSourcesOf(tree: Tree, folder: string): string[] {
  const pyproject = pyprojectIn(tree, folder);
  const sources = [...entriesOf(valueAt(pyproject, "tool", "uv", "sources")), ...poetryDependencies(pyproject)];
  const lines = [
    ...requirementGroups(pyproject).flatMap((each) => each.requirements),
    ...requirementLines(tree, folder),
  ];
  return [
    ...sources.flatMap(([, source]) => [source].flat().flatMap((each) => textsOf(valueAt(each, "path")))),
    ...lines.flatMap((line) => /(?:^\s*(?:-e\s+)?|file:|\}\/)(\.\.?\/[^#;["]*)/.exec(line)?.[1]?.trim() ?? []),
  ].map((path) => inFolder(folder, path));
}

function siblingsUsedBy(tree: Tree, folder: string, home: string, projects: readonly Project[]): string[] {
  const used = requirementGroups(pyprojectIn(tree, folder)).flatMap(({ requirements }) =>
    requirements.map(distributionIn),
  );
  const siblings = projects.filter(
    (each) => (each.workspace ?? each.folder) === home && used.includes(each.name ?? "."),
  );
  // A member inherits the sources of its workspace.
  const inherited = entriesOf(valueAt(pyprojectIn(tree, home), "tool", "uv", "sources"))
    .filter(([name]) => used.includes(distributionIn(name)))
    .flatMap(([, source]) => textsOf(valueAt(source, "path")).map((path) => inFolder(home, path)));
  return [...siblings.map((sibling) => sibling.folder), ...inherited];
}

function hasSettings(tree: Tree, folder: string, tool: Tool): boolean {
  const section = new RegExp(`^\\[(?:tool:)?${tool}\\]`, "m");
  return (
    valueAt(pyprojectIn(tree, folder), "tool", tool) !== undefined ||
    SETTINGS_FILES[tool].some((name) => tree.has(folder, name)) ||
    ["setup.cfg", "tox.ini"].some((name) => section.test(tree.read(folder, name) ?? ""))
  );
}

/** A plugin such as pytest-cov brings its tool with it. */
const groupsWith = (tree: Tree, folder: string, tool: Tool) =>
  requirementGroups(pyprojectIn(tree, folder)).filter(({ requirements }) =>
    requirements.map(distributionIn).some((name) => name === tool || (tool === "pytest" && name.startsWith("pytest-"))),
  );

function uses(tree: Tree, folder: string, tool: Tool): boolean {
  const mention = new RegExp(`(?<![\\w-])${tool}${tool === "pytest" ? "\\b" : "(?![\\w-])"}`);
  return (
    hasSettings(tree, folder, tool) ||
    groupsWith(tree, folder, tool).length > 0 ||
    requirementLines(tree, folder).some((line) => mention.test(line))
  );
}

/** The command that runs the tool in the nearest virtual environment. */
function inEnvironment(tree: Tree, folder: string, tool: Tool): string {
  for (const above of upwardsFrom(folder)) {
    const manager = Object.entries(MANAGERS).find(([lock]) => tree.has(above, lock))?.[1];
    if (manager === "uv") {
      const flags = groupsWith(tree, folder, tool).map(({ flag }) => flag);
      return `uv run${flags.includes("") ? "" : (flags[0] ?? "")} ${tool}`;
    }
    if (manager) return `${manager} run ${tool}`;
    const local = [".venv", "venv"].map((name) => `${name}/bin/${tool}`).find((path) => tree.has(above, path));
    if (local) return pathUp(folder, above, local).replace(/^\.\//, "");
    if (valueAt(pyprojectIn(tree, above), "tool", "poetry")) return `poetry run ${tool}`;
  }
  return tool;
}

function commandsIn(tree: Tree, folder: string, workspace: string | undefined, withConftest: readonly string[]) {
  const usesPytest = (place: string) => withConftest.includes(place) || uses(tree, place, "pytest");
  const hasTests = () =>
    tree.files.some((path) => isWithin(parentOf(path), folder) && /^test_.*\.py$|_test\.py$/.test(nameOf(path)));
  // With no `testpaths`, the workspace's own pytest collects a member's tests, and under the same settings.
  const isCollected =
    workspace !== undefined &&
    usesPytest(workspace) &&
    !hasSettings(tree, folder, "pytest") &&
    !/testpaths/.test(["pyproject.toml", ...SETTINGS_FILES.pytest].map((name) => tree.read(workspace, name)).join());
  const isTested =
    !isCollected && (usesPytest(folder) || (workspace !== undefined && usesPytest(workspace) && hasTests()));
  const namesFiles =
    ["files", "packages", "modules"].some((key) => valueAt(pyprojectIn(tree, folder), "tool", "mypy", key)) ||
    SETTINGS_FILES.mypy.some((name) => /^(?:files|packages|modules)\s*=/m.test(tree.read(folder, name) ?? ""));
  const run = (tool: Tool, words = "") => [inEnvironment(tree, folder, tool) + words];
  return {
    test: isTested ? run("pytest") : [],
    lint: uses(tree, folder, "ruff") ? run("ruff", " check") : [],
    types: uses(tree, folder, "mypy") ? run("mypy", namesFiles ? "" : " .") : [],
  };
}
