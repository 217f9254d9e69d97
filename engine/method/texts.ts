// An intent finishes on its frozen graph, so a text that the graph names must outlive a rename, a removal or an upgrade.
import { posix } from "node:path";
import { sha256 } from "../../core/digest.ts";
import { peekText, readJson, readText } from "../../core/files/read.ts";
import { isShipped, provideShipped, shippedForModel } from "../../core/files/shipped.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Graph, Stage } from "../../core/model/graph.ts";
import { TextsByKey } from "../../core/validators.ts";

const KEPT = `${LOCAL}/method-texts.json`;
const keptTexts = (root: string) => readJson(root, KEPT, TextsByKey) ?? {};

/** Saves a copy of each text. They share one file, because starting an intent has no time for many writes. */
export function keepTexts(root: string, { stages }: Graph): void {
  const texts = keptTexts(root);
  for (const { stage_file, agent_file, reviewer, schemas } of stages) {
    for (const path of [stage_file, agent_file, reviewer?.agent_file ?? agent_file, ...Object.values(schemas ?? {})]) {
      const text = isShipped(path) ? shippedForModel(path) : peekText(root, path, LIMITS.definitionFile);
      if (text !== undefined) texts[path] = text;
    }
  }
  writeIfChanged(root, KEPT, JSON.stringify(texts));
}

async function lastCommitted(root: string, path: string): Promise<string | undefined> {
  const { askGit } = await import("../../core/files/git.ts");
  const commit = askGit(root, ["--literal-pathspecs", "log", "-1", "--format=%H", "--", path]);
  if (!commit) return undefined;
  // The last commit to touch the file is usually the one that removed it, so its parent is tried too.
  return askGit(root, ["show", `${commit}:./${path}`]) ?? askGit(root, ["show", `${commit}^:./${path}`]);
}

/** Where a text of the method can be opened: at its own path or, once it is gone from there, in a copy. */
export async function readablePath(root: string, path: string): Promise<string | undefined> {
  if (isShipped(path)) provideShipped(root, path);
  if (readText(root, path, LIMITS.definitionFile) !== undefined) return path;
  const text = keptTexts(root)[path] ?? (await lastCommitted(root, path));
  return text === undefined ? undefined : copyOf(root, path, text);
}

function copyOf(root: string, path: string, text: string): string {
  const copy = `${LOCAL}/retired/${sha256(path).slice(0, 6)}-${posix.basename(path)}`;
  writeIfChanged(root, copy, text);
  return copy;
}

/** If a release dropped the stage before this clone was made, a stand-in text is written from the graph. */
export async function stageFileOf(root: string, { stage_file, slug, phase, outputs }: Stage): Promise<string> {
  const writes = outputs.length > 0 ? `, and write ${outputs.join(", ")}` : "";
  const standIn = `The text of this stage no longer exists. Do what "${slug}" means in the ${phase} phase for this request, building on the earlier documents${writes}. Tell the person that you worked without it.\n`;
  return (await readablePath(root, stage_file)) ?? copyOf(root, stage_file, standIn);
}
