// A sparse checkout leaves decision records off the disk, and their checks bind all the same.
import { existsSync } from "node:fs";
import { loadConfig } from "../../core/files/config.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { mayHoldChecks } from "../rules/kinds.ts";
import { isInDecisionFolder } from "./folders.ts";

/** The live records with a check that are in git's index but not on disk. Git runs only in a sparse checkout. */
export async function recordsNotCheckedOut(root: string): Promise<{ path: string; text: string }[]> {
  const repository = repositoryOf(root);
  if (!repository || !existsSync(`${repository.gitDir}/info/sparse-checkout`)) return [];
  const { folders } = (await loadConfig(root)).adr;
  const { isLiveText } = await import("./record.ts");
  return namesIn(askGit(root, ["ls-files", "-z", "-t"]))
    .flatMap((row) => (row.startsWith("S ") && isInDecisionFolder(root, row.slice(2), folders) ? row.slice(2) : []))
    .map((path) => ({ path, text: `${askGit(root, ["cat-file", "blob", `:./${path}`]) ?? ""}\n` }))
    .filter(({ path, text }) => mayHoldChecks(text) && isLiveText(path, text));
}
