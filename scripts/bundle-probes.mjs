// The files of dist/probes/, which test runners load. Each stands alone, since it runs outside the engine's loader.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const PROBES = "engine/checks/runners/probes";
const PLUGIN = "aidlc_pytest.py";

export async function probeFiles(root) {
  const bundle = (names, footer) =>
    build({
      absWorkingDir: root,
      entryPoints: names.map((name) => `${PROBES}/${name}.ts`),
      outdir: "dist/probes",
      outExtension: { ".js": ".cjs" },
      bundle: true,
      platform: "node",
      // The project's own Node runs them, which may be older than the engine's.
      target: "node14",
      define: { "import.meta.dirname": "__dirname" },
      footer: { js: footer },
      metafile: true,
      write: false,
      logLevel: "warning",
    });
  const built = await Promise.all([
    bundle(["preload", "around", "node-test-file", "node-test-reporter"], ""),
    // Jest wants the function itself to be the module.
    bundle(["jest-circus"], "module.exports = module.exports.default;"),
  ]);
  const files = [
    ...built.flatMap(({ outputFiles }) => outputFiles).map(({ path, text }) => [basename(path), text]),
    [PLUGIN, readFileSync(join(root, PROBES, PLUGIN))],
  ];
  return { files, metafiles: built.map(({ metafile }) => metafile) };
}
