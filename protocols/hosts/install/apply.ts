// What the hosts need in a project, and the text that a file has once it holds that.
import type { Host } from "../host.ts";
import { type Change, type Edited, editWholeFile } from "./edit.ts";
import { editEntries } from "./entries.ts";
import { withFormatters } from "./formatters.ts";
import type { InstallTarget, Resource } from "./resources.ts";
import { editSections } from "./sections.ts";

export async function resourcesOf(hosts: readonly Host[], target: InstallTarget): Promise<Resource[]> {
  const installers = await Promise.all(hosts.map((host) => host.installer()));
  const resources = installers.flatMap((installer) => installer.resources(target));
  return withFormatters(target.root, resources);
}

export function editFile(kind: Resource["kind"], change: Change<Resource>): Edited {
  const only = <K extends Resource["kind"]>(wantedKind: K) => {
    const matches = (each: Resource): each is Extract<Resource, { kind: K }> => each.kind === wantedKind;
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
