// Finds Go modules, alone or in a go.work.
import type { Project } from "./project.ts";
import { anyOf, inFolder, type Tree, upwardsFrom } from "./tree.ts";

/** The relative paths in go.mod or go.work, which only `use` and `replace` hold. */
function pathsIn(tree: Tree, folder: string, file: string): string[] {
  const text = (tree.read(folder, file) ?? "").replace(/\/\/.*/g, "");
  return [...text.matchAll(/"(\.[^"\n]*)"|(?<=[\s(])(\.\.?(?:\/[^\s)]*)?)(?![^\s)])/g)].map(([, quoted, plain]) =>
    inFolder(folder, quoted ?? plain ?? ""),
  );
}

export function goProjects(tree: Tree): Project[] {
  let imports: Map<string, Set<string>> | undefined;
  const projects: Project[] = tree.foldersWith(/^go\.mod$/).map((folder) => {
    const work = upwardsFrom(folder).find((above) => tree.has(above, "go.work"));
    const isUsed = work !== undefined && pathsIn(tree, work, "go.work").includes(folder);
    return {
      folder,
      family: "go",
      name: /^module\s+"?([^\s"]+)/m.exec(tree.read(folder, "go.mod") ?? "")?.[1],
      workspace: isUsed && work !== folder ? work : undefined,
      needs() {
        const replaced = pathsIn(tree, folder, "go.mod");
        if (!isUsed) return replaced;
        imports ??= importsAmong(tree, projects);
        const words = (tree.read(folder, "go.mod") ?? "").split(/[\s"]+/);
        const required = projects.filter(({ name }) => name && words.includes(name)).map((each) => each.folder);
        return [...replaced, ...required, ...(imports.get(folder) ?? [])];
      },
      commands: () => ({ test: ["go test ./..."], lint: ["go vet ./..."] }),
    };
  });
  return projects;
}

/** Under a go.work, a module can import another that its go.mod does not require. */
function importsAmong(tree: Tree, projects: readonly Project[]): Map<string, Set<string>> {
  const byName = new Map(projects.flatMap(({ name, folder }) => (name ? [[name, folder] as const] : [])));
  const imports = new Map(projects.map(({ folder }) => [folder, new Set<string>()]));
  for (const { folder, match } of tree.search(`"${anyOf([...byName.keys()])}["/]`, ["*.go"])) {
    const [user, used] = [upwardsFrom(folder).find((each) => imports.has(each)), byName.get(match.slice(1, -1))];
    if (user !== undefined && used !== undefined) imports.get(user)?.add(used);
  }
  return imports;
}
