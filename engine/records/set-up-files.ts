// Tells the changes that `aidlc init` made from the project's code. They are no intent's work, and need no approval.
import type { FilePatch } from "../../core/changes/patch.ts";
import { digestOf } from "../../core/digest.ts";
import { attempt, orNothing } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { peekText } from "../../core/files/read.ts";
import { buildId } from "../../core/files/shipped.ts";
import { RECEIPT_FILE } from "../../core/layout.ts";
import { TextList } from "../../core/validators.ts";
import { listSpaces } from "./spaces.ts";

/** Sets apart, by path, the patches of files that differ from `base` only by what this release's `init` writes. */
export async function splitSetUp(root: string, base: string | null, all: FilePatch[]) {
  const receipt = (all.length > 0 && peekText(root, RECEIPT_FILE)) || "";
  const listed = all.filter(({ path }) => receipt.includes(JSON.stringify(path)));
  if (listed.length === 0) return { patches: all, setUp: new Map<string, FilePatch>() };
  const [cache, key] = [new Cache(root, "set-up", TextList), digestOf([buildId(), base, receipt, listed])];
  const paths = cache.get(key) ?? cache.put(key, await writtenByInit(root, base, receipt, listed));
  const setUp = new Map(listed.filter(({ path }) => paths.includes(path)).map((patch) => [patch.path, patch]));
  return { patches: all.filter(({ path }) => !setUp.has(path)), setUp };
}

/** A branch can put any path in its receipt, so each file is compared with what `init` would make of the base's. */
async function writtenByInit(root: string, base: string | null, receipt: string, patches: FilePatch[]) {
  const { textAt } = await import("../../core/files/commit-copy.ts");
  const { digestOfWording } = await import("../../core/unformatted.ts");
  const { HOSTS } = await import("../../protocols/hosts/index.ts");
  const { editFile, resourcesOf } = await import("../../protocols/hosts/install/apply.ts");
  const { Receipt } = await import("../../protocols/hosts/install/validators.ts");
  const { loadAllAgents } = await import("../../protocols/load.ts");
  const onBase = (path: string) => (base && textAt(root, base, path)?.replace(/^\uFEFF/, "")) || "";
  const [now, before] = [receipt, onBase(RECEIPT_FILE)].map((text) => orNothing(() => Receipt.parse(JSON.parse(text))));
  const hosts = HOSTS.filter(({ name }) => now?.hosts.includes(name));
  const agents = attempt(() => loadAllAgents(root, listSpaces(root))).value ?? [];
  const resources = await resourcesOf(hosts, { root, scope: "project", agents }).catch(() => []);

  return patches.flatMap(({ path, oldPath, mode = "100644", marks }) => {
    const wanted = resources.filter((each) => each.path === path);
    const isPlain = path === oldPath && mode === "100644" && !marks.some(({ text }) => text.startsWith("mode "));
    if (!wanted[0] || !isPlain) return [];
    const change = { path, text: onBase(path), wanted, known: wanted, added: before?.files[path]?.added, force: false };
    const { kind } = wanted[0];
    const expected = attempt(() => editFile(kind, change).text).value;
    return expected && digestOfWording(path, expected) === digestOfWording(path, peekText(root, path) ?? "")
      ? path
      : [];
  });
}
