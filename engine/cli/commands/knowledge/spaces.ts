import { findEntry, listFolder } from "../../../../core/files/read.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { makeFolder } from "../../../../core/files/write.ts";
import { intentsDir, knowledgeDir, memoryDir, SHARED_KNOWLEDGE, spaceDir } from "../../../../core/layout.ts";
import { plural } from "../../../../core/text/phrases.ts";
import { writeDefaultLayers } from "../../../../memory/rules/layers.ts";
import { currentSpace, listSpaces, spaceNamed, spaceToCreate, switchSpace } from "../../../records/spaces.ts";
import { refuseUnseen } from "../../../records/sparse.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

export function list({ cwd }: Invocation): Report {
  const root = requireRoot(cwd);
  const current = currentSpace(root);
  const spaces = listSpaces(root).map((name) => ({
    name,
    current: name === current,
    intents: listFolder(root, intentsDir(name)).length,
  }));
  const rows = spaces.map((space) => [space.name, plural(space.intents, "intent"), space.current ? "current" : ""]);
  const lost = spaces.some((space) => space.current)
    ? ""
    : `\nThe current space, ${current}, is not on this branch: run \`aidlc space switch <name>\`.`;
  return { json: { current, spaces }, text: `${table(rows)}${lost}`.trim() };
}

export function create({ cwd, words }: Invocation): Report {
  const root = requireRoot(cwd);
  const space = spaceToCreate(root, words[0] ?? "");
  const created = !listSpaces(root).includes(space);
  refuseUnseen(root, [memoryDir(space)]);
  const files = writeDefaultLayers(root, space);
  if (!findEntry(root, spaceDir(space), "knowledge")) makeFolder(root, `${knowledgeDir(space)}/${SHARED_KNOWLEDGE}`);
  const lines = [
    `The space ${space} ${created ? "is created" : "was already there"}. Its rules go in ${memoryDir(space)}/, its knowledge in ${knowledgeDir(space)}/.`,
    `\`aidlc space switch ${space}\` starts new work in it.`,
  ];
  return { json: { space, created, files }, text: lines.join("\n") };
}

export function switchTo({ cwd, words }: Invocation): Report {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, words[0] ?? "");
  switchSpace(root, space);
  return {
    json: { current: space },
    text: `New work in this checkout starts in the space ${space}. Work under way stays in its own.`,
  };
}
