import { createRequire } from "node:module";
import { build } from "esbuild";

/** Runs TypeScript of the project during the build, and gives what `contents` exports. */
export async function evaluate(root, contents) {
  const define = { "import.meta.dirname": JSON.stringify(root) };
  const options = { bundle: true, platform: "node", packages: "external", supported: { "dynamic-import": false } };
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: root }, define, write: false });
  const module = {};
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}
