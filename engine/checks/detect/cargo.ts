// Finds Cargo packages and workspaces.
import type { Project } from "./project.ts";
import { entriesOf, inFolder, isWithin, memberMatcher, type Tree, textsOf, upwardsFrom, valueAt } from "./tree.ts";

const DEPENDENCY_KEYS = ["dependencies", "dev-dependencies", "build-dependencies"];

export function cargoProjects(tree: Tree): Project[] {
  const manifests = new Map(tree.foldersWith(/^Cargo\.toml$/).map((each) => [each, tree.toml(each, "Cargo.toml")]));
  const homeOf = (folder: string) => upwardsFrom(folder).find((above) => valueAt(manifests.get(above), "workspace"));

  function pathsUsedBy(folder: string): string[] {
    const [manifest, home] = [manifests.get(folder), homeOf(folder) ?? folder];
    const tables = [manifest, ...entriesOf(valueAt(manifest, "target")).map(([, target]) => target)];
    const shared = [
      valueAt(manifests.get(home), "workspace", "dependencies"),
      ...entriesOf(valueAt(manifests.get(home), "patch")).map(([, patches]) => patches),
    ];
    const pathIn = (from: string, source: unknown) => textsOf(valueAt(source, "path")).map((to) => inFolder(from, to));
    return tables
      .flatMap((table) => DEPENDENCY_KEYS.flatMap((key) => entriesOf(valueAt(table, key))))
      .flatMap(([name, source]) => [
        ...pathIn(folder, source),
        ...shared.flatMap((table) => pathIn(home, valueAt(table, name))),
      ]);
  }

  /** A workspace's members: those that it lists, and the packages within it that they depend on by path. */
  function membersOf(home: string): Set<string> {
    const listed = (key: string) => textsOf(valueAt(manifests.get(home), "workspace", key));
    const isExcluded = (folder: string) => listed("exclude").some((path) => isWithin(folder, inFolder(home, path)));
    const mayJoin = (folder: string) => homeOf(folder) === home && !isExcluded(folder);
    const members = new Set([
      home,
      ...[...manifests.keys()].filter(memberMatcher(home, listed("members"))).filter(mayJoin),
    ]);
    for (const member of members) for (const used of pathsUsedBy(member).filter(mayJoin)) members.add(used);
    return members;
  }

  const members = new Map(
    [...manifests.keys()].flatMap((each) => (homeOf(each) === each ? [[each, membersOf(each)]] : [])),
  );
  return [...manifests].map(([folder, manifest]) => {
    const home = homeOf(folder);
    // Where the root is a package too, plain `cargo test` leaves the members out.
    const leavesMembersOut =
      valueAt(manifest, "package") &&
      (members.get(folder)?.size ?? 0) > 1 &&
      !valueAt(manifest, "workspace", "default-members");
    return {
      folder,
      family: "rust",
      name: textsOf(valueAt(manifest, "package", "name"))[0],
      workspace: home !== undefined && home !== folder && members.get(home)?.has(folder) ? home : undefined,
      needs: () => pathsUsedBy(folder),
      commands: () => ({ test: [leavesMembersOut ? "cargo test --workspace" : "cargo test"] }),
    };
  });
}

/** What a workspace's root builds when no package is named, if its manifest says. */
export const defaultMembersIn = (tree: Tree, folder: string): string[] =>
  textsOf(valueAt(tree.toml(folder, "Cargo.toml"), "workspace", "default-members"));
