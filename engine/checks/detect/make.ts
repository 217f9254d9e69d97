// Reads a Makefile's targets and recipes. Make itself is not asked, since even `make -n` runs any `$(shell …)`.

import { memoize } from "../../../core/memoize.ts";
import type { ProjectCheckName } from "../../../core/model/terms.ts";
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
  /** The recipe's lines, with the variables that the Makefile itself sets filled in. */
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
  const targetNamed = memoize((): Target => ({ prerequisites: [], recipe: [] }), targets);
  let open: Target[] = [];
  for (const line of lines) {
    const [, names, prerequisites = "", first] =
      /^([^\s#:=][^#:=]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    if (names) {
      open = (names.match(/\S+/g) ?? []).map(targetNamed);
      for (const target of open) target.prerequisites.push(...(filledIn(prerequisites).match(/[^\s|]+/g) ?? []));
    }
    const command = line.startsWith("\t") ? line : first;
    if (command?.trim() && !/^\s*\$\((?:info|warning) /.test(command))
      for (const { recipe } of open) recipe.push(filledIn(command).trim());
  }
  return targets;
}

export function makeCommands(tree: Tree, folder: string, kind: ProjectCheckName): string[] {
  const targets = targetsIn(tree, folder);
  return TARGET_NAMES[kind].filter((name) => targets.has(name)).map((name) => `make ${name}`);
}
