// The manual as data: its pages, and the links and commands in them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { commandsIn } from "../../core/shell/read.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

function pageAt(path) {
  const text = readFileSync(join(ROOT, path), "utf8");
  const nodes = flatten(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
  return { path, text, all: (...types) => nodes.filter(({ type }) => types.includes(type)) };
}

const inDocs = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
export const PAGES = ["README.md", "CONTRIBUTING.md", ...inDocs.map((name) => `docs/${name}`)].map(pageAt);

/** As GitHub makes them. */
export const anchorsOf = (page) =>
  page.all("heading").map((heading) =>
    flatten(heading)
      .map(({ value = "" }) => value)
      .join("")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const PLACEHOLDER = /<[\w ]+>/g;

export const hasPlaceholder = (line) => line.search(PLACEHOLDER) >= 0;

/** The arguments of each call of aidlc in a line of shell. */
export const callsIn = (line) =>
  commandsIn(line.replace(PLACEHOLDER, "placeholder"))
    .filter(({ words: [program = ""] }) => /^(?:node_modules\/\.bin\/)?aidlc$/.test(program))
    .map(({ words }) => words.slice(1));

/** The lines of a page's shell blocks that call aidlc. In a `console` block, the others are output. */
export const shellLinesOf = (page) =>
  page
    .all("code")
    .filter(({ lang }) => ["sh", "bash", "console"].includes(lang))
    .flatMap(({ lang, value }) => value.match(lang === "console" ? /(?<=^\$ ).+/gm : /.+/g) ?? [])
    .filter((line) => callsIn(line).length > 0);
