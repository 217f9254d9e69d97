import { dirname, isAbsolute } from "node:path";
import { locate, projectPath } from "../../core/files/paths.ts";
import { bomOf, readBytes, readText } from "../../core/files/read.ts";
import { remove, removeEmptyFolders, writeFile } from "../../core/files/write.ts";
import type { FileChange } from "../../protocols/hosts/host.ts";
import type { Resource } from "../../protocols/hosts/install/resources.ts";
import type { Change, Edited } from "./edit.ts";
import { editEntries } from "./entries.ts";
import type { FileRecord, Receipt } from "./receipt.ts";
import { remainderOf, restore } from "./remainder.ts";
import { editSections } from "./sections.ts";
import { editWholeFile } from "./whole-file.ts";

export interface Step extends FileChange {
  root: string;
  /** What the file will hold, if it is created or updated. */
  content?: string;
}

export interface InstallRequest {
  root: string;
  wanted: Resource[];
  /** All that this release would add for any host. */
  known: Resource[];
  files: Receipt["files"];
  force: boolean;
}

export interface Plan {
  steps: Step[];
  files: Receipt["files"];
}

function edit(kind: Resource["kind"], change: Change<Resource>): Edited {
  const only = <K extends Resource["kind"]>(wantedKind: K) => {
    const matches = (want: Resource): want is Extract<Resource, { kind: K }> => want.kind === wantedKind;
    return { ...change, wanted: change.wanted.filter(matches), known: change.known.filter(matches) };
  };
  switch (kind) {
    case "file":
      return editWholeFile(only("file"));
    case "section":
      return editSections(only("section"));
    case "entries":
      return editEntries(only("entries"));
  }
}

/** The step that gives a file this content, or removes it. Nothing if it is so already. */
export function stepTo(root: string, path: string, content: string | undefined): Step[] {
  const current = readBytes(root, path)?.toString();
  if (current === content) return [];
  return [
    { root, path, content, change: content === undefined ? "removed" : current === undefined ? "created" : "updated" },
  ];
}

function planFile(
  request: InstallRequest,
  path: string,
  kind: Resource["kind"],
): { steps: Step[]; record?: FileRecord } {
  const { root, force } = request;
  const [wanted = [], known = []] = [request.wanted, request.known].map((all) =>
    all.filter((want) => want.path === path),
  );
  const record = request.files[path];
  const current = readText(root, path);
  const bom = bomOf(root, path);
  const change = { path, text: current ?? "", wanted, known, added: record?.added, force };
  const { text, added, clashes } = edit(kind, change);

  const stripped = (from: Partial<Change<Resource>>) =>
    edit(kind, { ...change, wanted: [], force: false, ...from }).text;
  const original = current === "" ? current : restore(stripped({ force }), record?.remainder);
  const isOut = Object.keys(added).length === 0;
  const result = isOut && text !== change.text ? restore(text, record?.remainder) : text || current;
  const remainder =
    text === current
      ? record?.remainder
      : kind === "file" || isOut
        ? undefined
        : remainderOf(stripped({ text, added }), original);
  const kept = clashes.map((note): Step => ({ root, path, change: "kept", note }));
  return {
    steps: [...stepTo(root, path, result === undefined ? undefined : bom + result), ...kept],
    record: isOut ? undefined : { kind, added, remainder },
  };
}

export function plan(request: InstallRequest): Plan {
  const { root, wanted, known, files } = request;
  // A receipt comes with the repository, so it has no say over git's own files.
  const recorded = Object.entries(files).flatMap(([path, { kind }]) =>
    /(?:^|\/)\.git(?:\/|$)/i.test(projectPath(root, locate(root, path)) ?? "") ? [] : { path, kind },
  );
  const result: Plan = { steps: [], files: {} };
  // Teams link one host's folder or instructions to another's.
  const seen = new Set<string>();
  for (const { path, kind } of [...wanted, ...recorded, ...known]) {
    if (seen.has(locate(root, path))) continue;
    seen.add(locate(root, path));
    const { steps, record } = planFile(request, path, kind);
    result.steps.push(...steps);
    if (record) result.files[path] = record;
  }
  return result;
}

export function carryOut(steps: Step[]): void {
  for (const { root, path, change, content } of steps) {
    if (content !== undefined) writeFile(root, path, content);
    if (change !== "removed") continue;
    const folder = dirname(locate(root, path));
    remove(root, path);
    // In a person's home, only the host's own folder goes with its last file.
    removeEmptyFolders(folder, isAbsolute(path) ? dirname(folder) : root);
  }
}
