// `aidlc rules replay` over 200 commits, each of which changes 8 files of 300 lines.
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { time } from "./measure.ts";
import { atMost } from "./rows.ts";
import { scratchProject } from "./scratch.ts";

const KINDS = [
  (n) => [`forbid: '\\b(?:legacy|unsafe)${n}\\w*\\s*\\('`, "in: src/**/*.ts"],
  // Every file has the words of this pattern, so every changed file has to be parsed and searched.
  (n) => [`forbid_syntax: sum(order.lines, ${n}, $$$)`, "in: src/**/*.ts"],
  (n) => [`require: '^export const total${n}'`, "in: src/**/*.ts"],
  (n) => [`in: src/module${n}.ts`, "also: docs/**"],
  (n) => (n % 2 ? [`protect: generated${n}/**`] : [`forbid: '^WIP${n}'`, "on: commit-message"]),
];
const RULES = Array.from({ length: 50 }, (_, n) => checkRule(`Rule ${n}`, ...KINDS[n % KINDS.length](n))).join("\n");

const moduleAt = (commit) =>
  Array.from(
    { length: 300 },
    (_, line) => `export const total${line} = sum(order.lines) + ${line % 10 ? 0 : commit};\n`,
  ).join("");

export default function replay() {
  const project = scratchProject({ [PROJECT_RULES]: RULES });
  for (let commit = 0; commit < 200; commit++) {
    const paths = Array.from({ length: 8 }, (_, n) => `src/module${(commit * 8 + n) % 100}.ts`);
    project.write(Object.fromEntries(paths.map((path) => [path, moduleAt(commit)]))).commit(`Change ${commit}`);
  }
  const { ms } = time({ project, args: ["rules", "replay"], prints: /200 commits of main read. 50 of 50 checks/ }, 3);
  return [atMost("A replay of 200 commits with 50 checks", ms / 1000, 20, (seconds) => `${seconds.toFixed(1)} s`)];
}
