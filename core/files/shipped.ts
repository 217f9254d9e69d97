import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SHIPPED } from "../layout.ts";
import { splitFrontMatter } from "../text/front-matter.ts";
import { listFolder } from "./read.ts";
import { packageRoot } from "./root.ts";
import { writeIfChanged } from "./write.ts";

/** Where a project path below `SHIPPED` comes from in the package. */
const sourceOf = (path: string) => {
  const below = path.slice(SHIPPED.length + 1);
  return `${below}/`.startsWith("knowledge/") ? below.replace("knowledge", "knowledge/library") : `protocols/${below}`;
};

export const isShipped = (path: string): boolean => path.startsWith(`${SHIPPED}/`);

export const shippedLocation = (path: string): string => `${packageRoot()}/${sourceOf(path)}`;

/** What the bundler worked out and put beside the code. Nothing when running from source. */
export function bundledData(name: "headers" | "library" | "config" | "build"): unknown {
  const file = `${import.meta.dirname}/${name}.json`;
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

export const readPackageFile = (path: string): string => readFileSync(join(packageRoot(), path), "utf8");

export const packageVersion = (): string => JSON.parse(readPackageFile("package.json")).version;

let build: string | undefined;

/** For keying a cache, since two builds of one version may work things out differently. */
export function buildId(): string {
  build ??= String(bundledData("build") ?? packageVersion());
  return build;
}

/** The project paths of the texts that the package ships in `folder`, such as `stages` or `knowledge/aidlc-shared`. */
export const listShipped = (folder: string): string[] =>
  listFolder(packageRoot(), sourceOf(`${SHIPPED}/${folder}`)).map(({ name }) => `${SHIPPED}/${folder}/${name}`);

const shippedTexts = new Map<string, string>();

export function readShipped(path: string): string {
  const text = shippedTexts.get(path) ?? readPackageFile(sourceOf(path));
  shippedTexts.set(path, text);
  return text;
}

/** Nothing for a text that this release has dropped. */
export function shippedForModel(path: string): string | undefined {
  if (path.includes("..") || !existsSync(shippedLocation(path))) return undefined;
  // Front matter is the engine's. To a model it is bytes, and says things that the scope may have overridden.
  const text = readShipped(path);
  return sourceOf(path).startsWith("knowledge/") ? text : (splitFrontMatter(text)?.body ?? text);
}

/** Puts a shipped text where the model can open it. One that a later release dropped keeps its old copy. */
export function provideShipped(root: string, path: string): void {
  const text = shippedForModel(path);
  if (text !== undefined) writeIfChanged(root, path, text);
}
