const { readFileSync } = require("node:fs");

/** The rows of folders in the picture of the layers, highest first. Reading them from the page keeps the page true. */
const ROWS = /^```text layers\r?\n([^`]+)/m
  .exec(readFileSync(`${__dirname}/docs/architecture.md`, "utf8"))[1]
  .match(/(?<=│).+/g)
  .map((row) => row.trim().split(/ +/));

const inFolders = (folders) => `^(${folders.join("|")})/`;
const source = { path: inFolders(ROWS.flat().map((folder) => folder.split("/")[0])) };
const pureCore = { path: "^core/", pathNot: "^core/files/" };

const layers = ROWS.flatMap((row, index) =>
  row.map((folder) => ({
    name: `layer-of-${folder.replace("/", "-")}`,
    comment: `${folder}/ may import only from the rows below its own in docs/architecture.md.`,
    from: { path: inFolders([folder]) },
    to: { dependencyTypes: ["local"], path: "^[^/]+/", pathNot: inFolders([folder, ...ROWS.slice(index + 1).flat()]) },
  })),
);

const rules = [
  ...layers,
  {
    name: "every-folder-has-a-layer",
    comment: "Give a new folder of engine/ its row in docs/architecture.md.",
    from: { ...source, pathNot: inFolders(ROWS.flat()) },
    to: {},
  },
  {
    name: "no-run-time-cycle",
    comment: "A cycle makes load order matter. Move what both sides need into a file of its own.",
    from: source,
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  {
    name: "pure-core-imports-no-files",
    comment: "Outside core/files/, core is pure: take the file's content as an argument.",
    from: pureCore,
    to: { path: "^core/files/" },
  },
  {
    name: "pure-core-imports-no-io",
    comment: "Outside core/files/, core may use only node:crypto, node:path and node:util of Node's built-ins.",
    from: pureCore,
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path(/posix)?|util)$" },
  },
  {
    name: "one-shell-reader",
    comment: "Read shell lines through core/shell/read.ts.",
    from: { ...source, pathNot: "^core/shell/" },
    to: { path: "node_modules/unbash/", dependencyTypesNot: ["type-only"] },
  },
  {
    name: "no-unresolved-import",
    comment: "An import that cannot be resolved would escape every other rule.",
    from: source,
    to: { couldNotResolve: true },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules" },
    // Type-only imports vanish at run time, but still tie one folder to another.
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default"],
      mainFields: ["module", "main", "types"],
    },
  },
};
