// A Makefile's targets and their recipes. Make cannot be asked, since even `make -n` runs a file's `$(shell …)`.
import type { ProjectCheckName } from "../../../core/model/checks.ts";
import type { Tree } from "./tree.ts";

/** In the order in which Make looks for them. */
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const TARGET_NAMES: Record<ProjectCheckName, string[]> = {
  test: ["test", "tests", "test-unit", "unit-test"],
  lint: ["lint", "lint-check"],
  types: ["typecheck", "type-check", "check-types", "types", "tsc", "mypy", "pyright"],
  build: ["build"],
};

interface Target {
  prerequisites: string[];
  /** With the variables that the file itself sets filled in. */
  recipe: string[];
}

export function targetsIn(tree: Tree, folder: string): Map<string, Target> {
  const text = MAKEFILES.map((name) => tree.read(folder, name)).find((each) => each !== undefined) ?? "";
  const lines = text.replace(/\\\n\s*/g, " ").split("\n");
  const variables = new Map([["MAKE", "make"]]);
  const filledIn = (line: string) =>
    line.replace(/\$\$|\$[({](\w+)[)}]/g, (whole, name) => (name ? (variables.get(name) ?? whole) : "$"));
  for (const line of lines) {
    const [, name, value = ""] = /^(?:export +)?(\w+) *[:?]*= *([^#]*)/.exec(line) ?? [];
    if (name) variables.set(name, filledIn(value).trim().slice(0, 1000));
  }

  const targets = new Map<string, Target>();
  let open: Target[] = [];
  for (const line of lines) {
    const [, names, prerequisites = "", first] =
      /^([^\s#:=][^#:=]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    if (names) {
      open = (names.match(/\S+/g) ?? []).map((name) => targets.get(name) ?? created(targets, name));
      for (const target of open) target.prerequisites.push(...(filledIn(prerequisites).match(/[^\s|]+/g) ?? []));
    }
    const command = line.startsWith("\t") ? line : first;
    if (command?.trim() && !/^\s*\$\((?:info|warning) /.test(command))
      for (const { recipe } of open) recipe.push(filledIn(command).trim());
  }
  return targets;
}

function created(targets: Map<string, Target>, name: string): Target {
  const target = { prerequisites: [], recipe: [] };
  targets.set(name, target);
  return target;
}

export function makeCommands(tree: Tree, folder: string, kind: ProjectCheckName): string[] {
  const targets = targetsIn(tree, folder);
  return TARGET_NAMES[kind].filter((name) => targets.has(name)).map((name) => `make ${name}`);
}
