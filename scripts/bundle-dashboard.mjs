// The files of dist/view/: the dashboard's page, the same components for the export, and Mermaid.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build } from "esbuild";

const CLIENT = "engine/dashboard/client";

export async function dashboardFiles(root) {
  const options = {
    absWorkingDir: root,
    outdir: "dist/view",
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    logLevel: "warning",
  };
  const built = await Promise.all([
    build({
      ...options,
      entryPoints: [`${CLIENT}/app.tsx`, `${CLIENT}/app.css`],
      target: ["chrome123", "firefox120", "safari17.5"],
    }),
    build({ ...options, entryPoints: [`${CLIENT}/dossier.tsx`], platform: "node", outExtension: { ".js": ".cjs" } }),
  ]);
  const files = [
    ...built.flatMap(({ outputFiles }) => outputFiles).map(({ path, text }) => [basename(path), text]),
    ["index.html", readFileSync(join(root, CLIENT, "index.html"))],
    // Copied, since bundling it again would take longer than all the rest.
    ["mermaid.cjs", readFileSync(createRequire(import.meta.url).resolve("mermaid/dist/mermaid.min.js"))],
  ];
  return { files, metafiles: built.map(({ metafile }) => metafile) };
}
