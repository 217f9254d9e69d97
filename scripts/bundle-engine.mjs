// The code of dist/: an entry for hooks, one for the CLI, the pieces that they load on demand, and the large libraries.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import * as zod from "zod/mini";
import { generatedValidators } from "./validators.mjs";

/** Split one by one, so that a hook never loads a piece that is large for the CLI's sake. */
const ENTRIES = { cli: "engine/cli/main.ts", hook: "hooks/main.ts" };

export const isEntry = (file) => basename(file, ".cjs") in ENTRIES;

/** These are cut down to what is used. Every other library gets a file of its own, which both entries share. */
const INLINED_LIBRARIES = /^(?:node:|jose\/|(?:fastest-levenshtein|picocolors|stemmer)$)/;

/** Native code cannot be bundled, so these are the package's only dependencies. */
const NATIVE_LIBRARIES = /^@ast-grep\//;

/** A default or `*` import is the whole library, which cannot wait to be loaded. List any new one here. */
const IMPORTED_WHOLE = /^\.\/vendor-(?:mammoth|picomatch-posix|turndown|zod)\.cjs$/;

const vendorName = (library) => `vendor-${library.replace(/\W+/g, "-")}`;

const ZOD_FILE = "vendor-zod.cjs";
const SCHEMAS_FILE = "schemas.cjs";

/** zod's functions, without the translations, which are most of it. */
const ZOD_NAMES = Object.entries(zod).flatMap(([name, value]) =>
  /^_?[a-z]/.test(name) && typeof value === "function" ? name : [],
);
const ZOD_ITSELF = `export { ${ZOD_NAMES}, coerce } from "zod/mini";`;

const schemaModulesIn = (root) =>
  readdirSync(join(root, "core/model"))
    .map((name) => join(root, "core/model", name))
    .filter((path) => readFileSync(path, "utf8").includes('"zod/mini"'));

/** Building a schema loads zod. So those of core/model/ get a file apart, which is loaded when one is first used. */
const zodApart = (schemaModules) => ({
  name: "zod-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^zod\/mini$/ }, () => ({ path: `./${ZOD_FILE}`, external: true }));
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
      schemaModules.includes(join(resolveDir, path)) ? { path: `./${SCHEMAS_FILE}`, external: true } : undefined,
    );
  },
});

const optionsIn = (root) => ({
  absWorkingDir: root,
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20",
  // jsonc-parser's `main` is a UMD file whose inner requires cannot be bundled.
  mainFields: ["module", "main"],
  sourcesContent: false,
  metafile: true,
  write: false,
  logLevel: "warning",
});

/** `import()` becomes a `require` in a promise, which spares starting Node's ES module loader. */
const COMMON_JS = { format: "cjs", minify: true, supported: { "dynamic-import": false } };

/** Leaves the large libraries out, and adds their names to `found`. */
const librariesApart = (found) => ({
  name: "libraries-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) => {
      if (kind === "entry-point" || INLINED_LIBRARIES.test(path)) return undefined;
      if (NATIVE_LIBRARIES.test(path)) return { path, external: true };
      found.add(path);
      return { path: `./${vendorName(path)}.cjs`, external: true };
    });
  },
});

/**
 * esbuild cuts a piece for each set of `import()` targets that share code, which would leave what every call needs in
 * dozens of files. If each target imports the entry, all of that is shared by the same set, and stays in one.
 */
function entryInOnePiece(root, entry, { inputs }) {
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

/** Node parses a whole file before it runs any of it, so what lies behind an `import()` goes into files of its own. */
async function split(root, name, sharedPlugins) {
  const options = {
    ...optionsIn(root),
    entryPoints: { [name]: ENTRIES[name] },
    format: "esm",
    splitting: true,
    chunkNames: `${name}-[name]-[hash]`,
    define: { "import.meta.dirname": "__dirname" },
    logOverride: { "import-is-undefined": "error" },
  };
  const plugins = [...sharedPlugins];
  const { metafile } = await build({ ...options, plugins, logLevel: "error" });
  plugins.push(entryInOnePiece(root, ENTRIES[name], metafile));
  return build({ ...options, plugins, sourcemap: "inline" });
}

/**
 * esbuild splits only ES modules, so it builds each piece once more, alone, as CommonJS. A piece's static imports get
 * the prefix `lazy:`, and load.cjs loads each when one of its names is first used. That is sound because no module but
 * an entry acts when it is imported, and none exports a variable that changes.
 */
function asCommonJs(root, { outputFiles, metafile }) {
  const pieces = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const plugin = {
    name: "pieces",
    setup(bundler) {
      bundler.onResolve({ filter: /./ }, ({ path, kind, namespace, importer }) => {
        if (kind === "entry-point") return { path, namespace: "exports" };
        // As an .mjs file, a piece imports a CommonJS library the way that Node and the tests do.
        if (namespace === "exports") return { path: join(root, "dist", `${path}.mjs`) };
        const isLazy = kind === "import-statement" && !isEntry(basename(importer, ".mjs"));
        if (!isLazy || IMPORTED_WHOLE.test(path)) return { path, external: true };
        return { path: `lazy:${path}`, external: true, sideEffects: false };
      });
      // Plain properties, since esbuild's own conversion would define two getters for each export at every start.
      bundler.onLoad({ filter: /./, namespace: "exports" }, ({ path }) => {
        const names = metafile.outputs[`dist/${path}`].exports.map((name) => `${name}: piece.${name}`);
        return { contents: `import * as piece from "${path}"; module.exports = { ${names} };` };
      });
      bundler.onLoad({ filter: /./ }, ({ path }) => ({ contents: pieces.get(basename(path, ".mjs")) }));
    },
  };
  return build({
    ...optionsIn(root),
    ...COMMON_JS,
    entryPoints: [...pieces.keys()].map((file) => ({ in: file, out: basename(file, ".cjs") })),
    plugins: [plugin],
    banner: { js: '"use strict";' },
    sourcemap: "external",
    logLevel: "error",
  });
}

/** Sources are named from the package's root, or from node_modules/ wherever that lies, so no path of the build shows. */
const forStacks = ({ version, sources, mappings }) => ({
  version,
  sources: sources.map((path) => path.replace(/^.*(?=node_modules\/)|^\.\.\//, "")),
  mappings,
});

/** The files by name, the source maps of aidlc's own among them, and esbuild's accounts of what went into them. */
export async function engineFiles(root) {
  const libraries = new Set();
  const schemaModules = schemaModulesIn(root);
  const plugins = [generatedValidators(root), zodApart(schemaModules), librariesApart(libraries)];
  const splits = await Promise.all(Object.keys(ENTRIES).map((name) => split(root, name, plugins)));
  const allSchemas = schemaModules.map((path) => `export * from ${JSON.stringify(path)};`).join("\n");
  const oneFile = (contents, plugins) =>
    build({ ...optionsIn(root), ...COMMON_JS, stdin: { contents, resolveDir: root }, plugins });
  const entryPoints = [...libraries].sort().map((library) => ({ in: library, out: vendorName(library) }));
  const [vendors, zodItself, schemas, ...own] = await Promise.all([
    build({ ...optionsIn(root), ...COMMON_JS, entryPoints }),
    oneFile(ZOD_ITSELF, []),
    oneFile(allSchemas, [zodApart([])]),
    ...splits.map((pieces) => asCommonJs(root, pieces)),
  ]);
  const outputs = [vendors, ...own].flatMap(({ outputFiles }) => outputFiles);
  const files = outputs.map(({ path, text }) => [basename(path), text]);
  const isMap = ([name]) => name.endsWith(".map");
  return {
    files: [
      ...files.filter((file) => !isMap(file)),
      [ZOD_FILE, zodItself.outputFiles[0].text],
      [SCHEMAS_FILE, schemas.outputFiles[0].text],
    ],
    sourceMaps: files.filter(isMap).map(([name, text]) => [basename(name, ".map"), forStacks(JSON.parse(text))]),
    metafiles: [vendors, zodItself, schemas, ...splits].map(({ metafile }) => metafile),
  };
}
