// The text of dist/THIRD_PARTY_NOTICES.txt: the licence of every library that has code in dist/.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** These arrive already bundled with their dependencies, which esbuild therefore never sees. */
const PREBUNDLED = ["mermaid", "@dagrejs/dagre"];

const NOTICE_FILE = /^(?:licen[cs]e|copying|notice|third.party.notice)/i;
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const RULE = "=".repeat(80);

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** Where Node would find the package `name` from `folder`. */
function locate(name, folder) {
  const candidate = join(folder, "node_modules", name);
  if (existsSync(candidate)) return candidate;
  if (dirname(folder) === folder) throw new Error(`${name} is not installed. Run npm ci.`);
  return locate(name, dirname(folder));
}

function bundledFolders(root, metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0));
  const prebundled = new Set(PREBUNDLED.map((name) => locate(name, root)));
  for (const folder of prebundled) {
    for (const name of Object.keys(manifestIn(folder).dependencies ?? {})) prebundled.add(locate(name, folder));
  }
  const folders = inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  return new Set([...folders.map((folder) => join(root, folder)), ...prebundled]);
}

/** A file in scripts/notices/ supplies what a package leaves out: its own licence, or that of code copied into it. */
function noticeOf(root, folder) {
  const { name, version, license } = manifestIn(folder);
  const supplement = `scripts/notices/${basename(name)}.txt`;
  const own = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  const files = [...own.sort().map((file) => join(folder, file)), join(root, supplement)].filter(existsSync);
  if (files.length === 0) throw new Error(`${name} is bundled but has no licence file. Put its text in ${supplement}.`);
  const text = files.map((file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n").trim()).join("\n\n");
  return { title: `${name} ${version}${license ? ` (${license})` : ""}`, text };
}

/** Libraries whose notices are the same, word for word, share one section. */
export function thirdPartyNotices(root, metafiles) {
  const notices = [...bundledFolders(root, metafiles)].map((folder) => noticeOf(root, folder));
  const titlesByText = new Map();
  for (const { title, text } of notices.sort((a, b) => (a.title < b.title ? -1 : 1))) {
    titlesByText.set(text, new Set(titlesByText.get(text)).add(title));
  }
  const sections = [...titlesByText].map(([text, titles]) => [RULE, ...titles, RULE, "", text, ""].join("\n"));
  return ["aidlc contains code of the libraries below, under their own licences.\n", ...sections].join("\n");
}
