// The credentials of a known format that the work adds, to the code or to its documents.
import type { FilePatch } from "../../core/changes/patch.ts";
import { listFolder, peekText } from "../../core/files/read.ts";
import { codebaseDir, type IntentRef, outputsOf, questionsFile, stageDir } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Stage } from "../../core/model/graph.ts";
import { credentialsIn } from "../../core/secrets/credentials.ts";

interface AddedCredential {
  file: string;
  line: number | undefined;
  kind: string;
  value: string;
}

/** What a stage writes beside the code: its outputs, whatever else lies in its folder, and the person's answers. */
export function documentsOf(root: string, ref: IntentRef, stage: Stage): string[] {
  const folders = [stageDir(ref, stage), ...(stage.codebase ? [codebaseDir(ref.space)] : [])];
  const beside = folders.flatMap((folder) =>
    listFolder(root, folder).flatMap((entry) => (entry.isFile() ? `${folder}/${entry.name}` : [])),
  );
  return [...outputsOf(ref, stage), ...beside, questionsFile(ref)];
}

/** `lineAt` turns the index of a line of `text` into its number in the file. */
function foundIn(file: string, text: string, lineAt: (index: number) => number | undefined): AddedCredential[] {
  let [index, counted] = [0, 0];
  return credentialsIn(text, file).map(({ kind, start, end }) => {
    index += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    return { file, line: lineAt(index), kind, value: text.slice(start, end) };
  });
}

export function credentialsAdded(
  root: string,
  patches: readonly FilePatch[],
  documents: readonly string[],
): AddedCredential[] {
  const inCode = patches.flatMap(({ path, hunks, unlisted }) => {
    const added = unlisted?.added ?? hunks.flat().filter(({ sign }) => sign === "+");
    return foundIn(path, added.map(({ text }) => text).join("\n"), (index) => added[index]?.number);
  });
  const inDocuments = [...new Set(documents)].flatMap((path) =>
    foundIn(path, peekText(root, path, LIMITS.document) ?? "", (index) => index + 1),
  );
  return [...inCode, ...inDocuments];
}
