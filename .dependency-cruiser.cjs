/** Each source folder, and the others that it may import. */
const LAYERS = {
  core: [],
  protocols: ["core"],
  memory: ["core"],
  knowledge: ["core"],
  engine: ["core", "protocols", "memory", "knowledge"],
  hooks: ["core", "protocols", "memory", "knowledge", "engine"],
};

/** The layers of engine/, lowest first, as docs/architecture.md draws them. A folder may import from lower rows only. */
const ENGINE_ROWS = [
  // Records
  ["records"],
  // Subjects
  ["checks", "units", "lessons", "rules", "decisions"],
  ["method", "trace", "install"],
  ["questions", "verify", "import"],
  ["repair"],
  // Conductor
  ["conductor"],
  // Front ends
  ["terminal", "mcp", "dashboard", "demo"],
  ["cli"],
];

const inFolders = (folders) => `^(${folders.join("|")})/`;
const source = { path: inFolders(Object.keys(LAYERS)) };
const pureCore = { path: "^core/", pathNot: "^core/files/" };

const importDirection = Object.entries(LAYERS).map(([folder, allowed]) => ({
  name: `${folder}-import-direction`,
  comment: `Of this project's code, ${folder}/ may import only ${[folder, ...allowed].join("/, ")}/.`,
  from: { path: inFolders([folder]) },
  to: { dependencyTypes: ["local"], path: "^[^/]+/", pathNot: inFolders([folder, ...allowed]) },
}));

const inEngine = (folders) => `^engine/(${folders.join("|")})/`;
const engineLayers = ENGINE_ROWS.flatMap((row, index) =>
  row.map((folder) => ({
    name: `engine-${folder}-layer`,
    comment: `engine/${folder}/ may import only from the rows below its own in docs/architecture.md.`,
    from: { path: inEngine([folder]) },
    to: { path: "^engine/", pathNot: inEngine([folder, ...ENGINE_ROWS.slice(0, index).flat()]) },
  })),
);

const rules = [
  ...importDirection,
  ...engineLayers,
  {
    name: "engine-folder-has-a-layer",
    comment: "Give a new folder of engine/ its row in docs/architecture.md.",
    from: { path: "^engine/", pathNot: inEngine(ENGINE_ROWS.flat()) },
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
