// Builds dist/: an entry for hooks, one for the CLI, and the pieces that they load on demand.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { dashboardFiles } from "./bundle-dashboard.mjs";
import { probeFiles } from "./bundle-probes.mjs";
import { deferredZod, ZOD_FILE, ZOD_ITSELF } from "./deferred-zod.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/** Split one by one, so that a hook never loads a piece that is large for the CLI's sake. */
const ENTRIES = { cli: "engine/cli/main.ts", hook: "hooks/main.ts" };

/** These are cut down to what is used. Every other library gets a file of its own, which both entries share. */
const LIGHT_LIBRARIES = /^(?:node:|fastest-levenshtein$|picocolors$|stemmer$)/;

/** Native code cannot be bundled, so these are the package's only dependencies. */
const NATIVE_LIBRARIES = /^@ast-grep\//;

const heavyLibraries = new Set();
const vendorName = (library) => `vendor-${library.replace(/\W+/g, "-")}`;

const output = { minify: true, platform: "node", target: "node20", logLevel: "warning" };
/** `import()` becomes a lazy `require`, which spares starting the ES module loader. */
const commonJs = { ...output, format: "cjs", supported: { "dynamic-import": false } };

const bundling = {
  absWorkingDir: root,
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  // jsonc-parser's `main` is a UMD file whose inner requires cannot be bundled.
  mainFields: ["module", "main"],
  write: false,
};

const heavyLibrariesApart = {
  name: "heavy-libraries-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) => {
      if (kind === "entry-point" || LIGHT_LIBRARIES.test(path)) return undefined;
      if (NATIVE_LIBRARIES.test(path)) return { path, external: true };
      heavyLibraries.add(path);
      return { path: `./${vendorName(path)}.cjs`, external: true };
    });
  },
};

/**
 * esbuild cuts a piece for each set of `import()` targets that share code, which would leave what every call needs in
 * dozens of files. If each target imports the entry, all of that is shared by the same set, and stays in one.
 */
function entryInOnePiece(entry, { inputs }) {
  const importsOf = (path, kind) => inputs[path].imports.filter((each) => each.kind === kind && !each.external);
  const alwaysLoaded = new Set([entry]);
  for (const path of alwaysLoaded) for (const each of importsOf(path, "import-statement")) alwaysLoaded.add(each.path);
  const targets = Object.keys(inputs).flatMap((path) => importsOf(path, "dynamic-import").map((each) => each.path));
  const onDemand = new Set(targets.filter((path) => !alwaysLoaded.has(path)).map((path) => join(root, path)));
  const importOfEntry = `\nimport ${JSON.stringify(join(root, entry))};`;
  return {
    name: "entry-in-one-piece",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        onDemand.has(path) ? { contents: readFileSync(path, "utf8") + importOfEntry, loader: "ts" } : undefined,
      );
    },
  };
}

/**
 * Node parses a whole file before it runs any of it, so what lies behind an `import()` goes into files of its own,
 * with each module in exactly one. esbuild splits only ES modules, so the pieces are converted afterwards.
 */
async function piecesOf(name, entry) {
  const options = {
    ...bundling,
    ...output,
    entryPoints: { [name]: entry },
    format: "esm",
    minify: false,
    splitting: true,
    chunkNames: `${name}-[name]-[hash]`,
    define: { "import.meta.dirname": "__dirname" },
    logOverride: { "import-is-undefined": "error" },
  };
  const plugins = [deferredZod(root), heavyLibrariesApart];
  const { metafile } = await build({ ...options, plugins, metafile: true, logLevel: "error" });
  const { outputFiles } = await build({ ...options, plugins: [...plugins, entryInOnePiece(entry, metafile)] });
  return Promise.all(outputFiles.map(async ({ path, text }) => ({ path, text: await asCommonJs(path, text) })));
}

const isEntry = (name) => Number(basename(name, ".cjs") in ENTRIES);

/**
 * A piece that loads each of its imports when one of their names is first used (`lazily` in load.cjs), so a call pays
 * only for those on its own path. That is sound because no module but an entry acts when it is imported, and none
 * exports a variable that changes.
 */
async function asCommonJs(path, text) {
  // Exports become plain properties: esbuild's own conversion defines a getter for each, twice over.
  const plain = text
    .replace(
      /^export \{([^}]*)\};\s*(?![\s\S])/m,
      (_, names) => `module.exports = {${names.replace(/(\S+) as ([^\s,]+)/g, "$2: $1")}};`,
    )
    .replace(/\bimport\(("\.\/(?:cli|hook)-[^"]+")\)/g, "require.later($1)")
    .replace(/^import "\.\/[^"]+";$/gm, (bare) => (isEntry(path) ? bare : ""));
  // As an .mjs file, it imports a CommonJS library the way that Node and the tests do.
  const { code } = await transform(plain, { ...commonJs, minify: false, logLevel: "error", sourcefile: `${path}.mjs` });
  const lazy = code.replace(/^(var import_\w+ = )require\(/gm, isEntry(path) ? "$&" : "$1require.lazily(");
  return (await transform(lazy, { ...commonJs, banner: '"use strict";' })).code;
}

/** Parses the shipped texts and the empty config: doing it on a project's first intent would treble that call. */
async function shippedData() {
  const contents = `
    export { parseShippedHeaders } from "./protocols/load.ts";
    export { readLibrary } from "./knowledge/shipped.ts";
    export { defaultConfig } from "./core/files/config.ts";`;
  const define = { "import.meta.dirname": JSON.stringify(root) };
  const options = { ...bundling, ...commonJs, stdin: { contents, resolveDir: root }, define, packages: "external" };
  const module = {};
  new Function("module", "require", (await build(options)).outputFiles[0].text)(module, createRequire(import.meta.url));
  return [
    ["headers.json", JSON.stringify(module.exports.parseShippedHeaders())],
    ["library.json", JSON.stringify(await module.exports.readLibrary())],
    ["config.json", JSON.stringify(module.exports.defaultConfig())],
  ];
}

const dashboard = dashboardFiles(root);
const own = await Promise.all(Object.entries(ENTRIES).map(([name, entry]) => piecesOf(name, entry)));
const entryPoints = [...heavyLibraries].map((library) => ({ in: library, out: vendorName(library) }));
const libraries = await build({ ...bundling, ...commonJs, entryPoints });
const zod = await build({ ...bundling, ...commonJs, stdin: { contents: ZOD_ITSELF, resolveDir: root } });

const files = new Map([
  ...[...libraries.outputFiles, ...own.flat()].map(({ path, text }) => [basename(path), text]),
  ...(await dashboard).map(([name, content]) => [`view/${name}`, content]),
  ...(await probeFiles(root)).map(([name, content]) => [`probes/${name}`, content]),
  [`${ZOD_FILE}.cjs`, zod.outputFiles[0].text],
  ...(await shippedData()),
  ["load.cjs", readFileSync(join(root, "scripts/load.cjs"))],
  [".npmignore", ".cache\n"],
]);

const buildHash = [...files.values()].reduce((hash, content) => hash.update(content), createHash("sha256"));
files.set("build.json", JSON.stringify(buildHash.digest("hex").slice(0, 16)));

for (const folder of ["view", "probes"]) mkdirSync(join(dist, folder), { recursive: true });
// Renamed into place, entries last, so that a hook firing during a rebuild finds every file that it needs whole.
for (const [name, content] of [...files].sort(([a], [b]) => isEntry(a) - isEntry(b))) {
  const draft = join(dist, `${name}.${process.pid}.tmp`);
  writeFileSync(draft, content);
  renameSync(draft, join(dist, name));
}
const outdated = readdirSync(dist).filter((name) => name.endsWith(".cjs") && !files.has(name));
for (const name of outdated.length > 0 ? [...outdated, ".cache"] : []) {
  rmSync(join(dist, name), { recursive: true, force: true });
}
