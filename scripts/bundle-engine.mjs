// The code of dist/: an entry for hooks, one for the CLI, the pieces that they load on demand, and the large libraries.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { deferredZod, ZOD_FILE, ZOD_ITSELF } from "./deferred-zod.mjs";

/** Split one by one, so that a hook never loads a piece that is large for the CLI's sake. */
const ENTRIES = { cli: "engine/cli/main.ts", hook: "hooks/main.ts" };

export const isEntry = (file) => basename(file, ".cjs") in ENTRIES;

/** These are cut down to what is used. Every other library gets a file of its own, which both entries share. */
const INLINED_LIBRARIES = /^(?:node:|jose\/|(?:fastest-levenshtein|picocolors|stemmer)$)/;

/** Native code cannot be bundled, so these are the package's only dependencies. */
const NATIVE_LIBRARIES = /^@ast-grep\//;

/** A default import is the library's whole module, which cannot wait to be loaded. List any new one here. */
const IMPORTED_BY_DEFAULT = /^\.\/vendor-(?:mammoth|picomatch-posix|turndown)\.cjs$/;

const vendorName = (library) => `vendor-${library.replace(/\W+/g, "-")}`;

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
async function split(root, name, libraries) {
  const options = {
    ...optionsIn(root),
    entryPoints: { [name]: ENTRIES[name] },
    format: "esm",
    splitting: true,
    chunkNames: `${name}-[name]-[hash]`,
    define: { "import.meta.dirname": "__dirname" },
    logOverride: { "import-is-undefined": "error" },
  };
  const plugins = [deferredZod(root), librariesApart(libraries)];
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
        if (!isLazy || IMPORTED_BY_DEFAULT.test(path)) return { path, external: true };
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
  const splits = await Promise.all(Object.keys(ENTRIES).map((name) => split(root, name, libraries)));
  const entryPoints = [...libraries].sort().map((library) => ({ in: library, out: vendorName(library) }));
  const [vendors, zod, ...own] = await Promise.all([
    build({ ...optionsIn(root), ...COMMON_JS, entryPoints }),
    build({ ...optionsIn(root), ...COMMON_JS, stdin: { contents: ZOD_ITSELF, resolveDir: root } }),
    ...splits.map((pieces) => asCommonJs(root, pieces)),
  ]);
  const outputs = [vendors, ...own].flatMap(({ outputFiles }) => outputFiles);
  const files = outputs.map(({ path, text }) => [basename(path), text]);
  const isMap = ([name]) => name.endsWith(".map");
  return {
    files: [...files.filter((file) => !isMap(file)), [`${ZOD_FILE}.cjs`, zod.outputFiles[0].text]],
    sourceMaps: files.filter(isMap).map(([name, text]) => [basename(name, ".map"), forStacks(JSON.parse(text))]),
    metafiles: [vendors, zod, ...splits].map(({ metafile }) => metafile),
  };
}
