import { findEntry, listFolder } from "../core/files/read.ts";
import { makeFolder } from "../core/files/write.ts";
import { knowledgeDir, SHARED_KNOWLEDGE, spaceDir } from "../core/layout.ts";

/** Git keeps no empty folder, so the knowledge folder is made at first use and not by `init`. */
export function makeKnowledgeFolder(root: string, space: string): void {
  const lacksIt = listFolder(root, spaceDir(space)).length > 0 && !findEntry(root, spaceDir(space), "knowledge");
  if (lacksIt) makeFolder(root, `${knowledgeDir(space)}/${SHARED_KNOWLEDGE}`);
}
