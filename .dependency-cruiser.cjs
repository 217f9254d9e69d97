/** Each source folder, and the others that it may import. */
const LAYERS = {
  core: [],
  protocols: ["core"],
  memory: ["core"],
  knowledge: ["core"],
  engine: ["core", "protocols", "memory", "knowledge"],
  hooks: ["core", "protocols", "memory", "knowledge", "engine"],
};

const inFolders = (folders) => `^(${folders.join("|")})/`;
const source = { path: inFolders(Object.keys(LAYERS)) };
const pureCore = { path: "^core/", pathNot: "^core/files/" };

const importDirection = Object.entries(LAYERS).map(([folder, allowed]) => ({
  name: `${folder}-import-direction`,
  comment: `Of this project's code, ${folder}/ may import only ${[folder, ...allowed].join("/, ")}/.`,
  from: { path: inFolders([folder]) },
  to: { dependencyTypes: ["local"], path: "^[^/]+/", pathNot: inFolders([folder, ...allowed]) },
}));

const rules = [
  ...importDirection,
  {
    name: "commands-are-imported-by-the-cli",
    comment: "engine/people/ reads flags and words answers. Move what others need too into the folder of its subject.",
    from: { ...source, pathNot: "^engine/(cli|people)/" },
    to: { path: "^engine/people/" },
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
