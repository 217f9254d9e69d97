// What is bundled is worked out here from the source and the built files, and not from the generator's own lists.
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { thirdPartyNotices } from "../../scripts/notices.mjs";
import { BIN_DIR, Project } from "../support/project.ts";

const checkout = new Project(dirname(BIN_DIR));
const manifestOf = (folder) => JSON.parse(checkout.read(`${folder}/package.json`));
const dependenciesOf = (name) => Object.keys(manifestOf(`node_modules/${name}`).dependencies ?? {});

/** Each library's name, and the text of its section. */
function notices() {
  const [, ...parts] = checkout.read("dist/THIRD_PARTY_NOTICES.txt").split(/^={80}\n/m);
  const namesIn = (titles) => titles.match(/^\S+/gm);
  return new Map<string, string>(
    parts.flatMap((titles, at) => (at % 2 === 0 ? namesIn(titles).map((name) => [name, parts[at + 1]]) : [])),
  );
}

/** The packages that the source imports for more than their types, less those that npm installs beside aidlc. */
function importedLibraries() {
  const code = ["core", "engine", "hooks", "knowledge", "memory", "protocols"].flatMap((folder) =>
    readdirSync(checkout.path(folder), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.tsx?$/.test(file))
      .map((file) => checkout.read(`${folder}/${file}`).replace(/^import type [^;]*;/gm, "")),
  );
  const imported = new Set(code.join("").match(/(?<=from "|import\(")(?:@[\w.-]+\/)?[\w.-]+(?=[/"])/g));
  return Object.keys(manifestOf(".").devDependencies).filter((name) => imported.has(name));
}

test("every bundled library has its notice in the package", () => {
  const [known, direct] = [notices(), importedLibraries()];
  expect(direct).toEqual(expect.arrayContaining(["zod", "jose", "preact", "unpdf"]));
  const indirect = ["mermaid", ...["mermaid", "@dagrejs/dagre", "jszip", "turndown", "saxes"].flatMap(dependenciesOf)];
  const lacking = [...direct, ...indirect].filter((name) => !/copyright|permission/i.test(known.get(name) ?? ""));
  expect(lacking).toEqual([]);
  expect(known.get("mermaid")).toContain("d3-sankey");
  expect(known.get("unpdf")).toContain("Apache License");
});

test("a bundled library without a licence text stops the build", () => {
  const manifest = (name) => ({ [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0" }) });
  const project = new Project().write({ ...manifest("bare"), ...manifest("mermaid"), ...manifest("@dagrejs/dagre") });
  const metafile = { outputs: { "dist/a.cjs": { inputs: { "node_modules/bare/index.js": { bytesInOutput: 1 } } } } };
  expect(() => thirdPartyNotices(project.root, [metafile])).toThrow("scripts/notices/bare.txt");
});
