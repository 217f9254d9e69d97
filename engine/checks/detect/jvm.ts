// Maven reactors and Gradle builds. Each is run from its top, where the tool itself builds the modules in their order:
// run alone, a Maven module would be tested against whatever copy of its siblings was last installed.
import { SaxesParser } from "saxes";
import { orNothing } from "../../../core/errors.ts";
import type { Project } from "./project.ts";
import { inFolder, nameOf, parentOf, pathUp, type Tree, upwardsFrom } from "./tree.ts";

/** The project's wrapper at or above the folder, or else the tool that is installed. */
function launcher(tree: Tree, folder: string, wrapper: string, installed: string): string {
  const home = upwardsFrom(folder).find((above) => tree.has(above, wrapper));
  return home === undefined ? installed : pathUp(folder, home, wrapper);
}

/** The texts of a pom.xml, as far as it is well formed, each with the path of its element. */
function textsInPom(xml: string): [element: string, text: string][] {
  const [parser, open, found] = [new SaxesParser(), [] as string[], [] as [string, string][]];
  parser.on("opentag", ({ name }) => open.push(name));
  parser.on("closetag", () => open.pop());
  parser.on("text", (text) => text.trim() && found.push([open.join("/"), text.trim()]));
  parser.on("error", () => undefined);
  orNothing(() => parser.write(xml).close());
  return found;
}

export function mavenProjects(tree: Tree): Project[] {
  const poms = new Map(
    tree.foldersWith(/^pom\.xml$/).map((each) => [each, textsInPom(tree.read(each, "pom.xml") ?? "")]),
  );
  const textsAt = (folder: string, element: RegExp) =>
    (poms.get(folder) ?? []).flatMap(([path, text]) => (element.test(path) ? text : []));
  const listedBy = new Map(
    [...poms.keys()].flatMap((folder) =>
      textsAt(folder, /\/modules\/module$/).map((module) => [
        inFolder(folder, module.replace(/[^/]*\.xml$/, "")),
        folder,
      ]),
    ),
  );
  const topOf = (folder: string, seen: string[]): string => {
    const above = listedBy.get(folder);
    return above === undefined || seen.includes(above) ? folder : topOf(above, [...seen, folder]);
  };
  const projects: Project[] = [...poms.keys()].map((folder) => {
    const top = topOf(folder, [folder]);
    return {
      folder,
      family: "jvm",
      name: textsAt(folder, /^project\/artifactId$/)[0],
      workspace: top === folder ? undefined : top,
      needs() {
        const used = textsAt(folder, /^(?!.*dependencyManagement).*\/(?:dependency|parent|plugin|path)\/artifactId$/);
        // An artifact id that contains a property may be any module's.
        const isUsed = ({ name = "", workspace }: Project) =>
          used.includes(name) || (workspace === top && used.some((each) => each.includes("${")));
        return projects.filter(isUsed).map((each) => each.folder);
      },
      commands: () => (top === folder ? { test: [`${launcher(tree, folder, "mvnw", "mvn")} -q test`] } : {}),
    };
  });
  return projects;
}

const gradleScript = (tree: Tree, folder: string, name: string) =>
  tree.read(folder, `${name}.gradle`) ?? tree.read(folder, `${name}.gradle.kts`);

/** Keeps only letters and digits, so that `:core:data-model`, `core.dataModel` and `core/data-model` are equal. */
const lettersOf = (path: string) => path.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

export function gradleProjects(tree: Tree): Project[] {
  const folders = tree.foldersWith(/^(?:build|settings)\.gradle(?:\.kts)?$/);
  // Gradle builds buildSrc as a part of the build above it, whatever settings it has.
  const topOf = (folder: string) =>
    upwardsFrom(folder).find(
      (each) => nameOf(each) !== "buildSrc" && gradleScript(tree, each, "settings") !== undefined,
    ) ?? folder;
  return folders.map((folder) => {
    const top = topOf(folder);
    const modules = () => folders.filter((each) => each !== top && topOf(each) === top);
    return {
      folder,
      family: "jvm",
      workspace: top === folder ? undefined : top,
      needs() {
        const script = gradleScript(tree, folder, "build") ?? "";
        const named = [...script.matchAll(/\bproject\s*\([^)"']*["']([^"']+)|\bprojects\.([\w.]+)/g)];
        const used = named.flatMap(([, path, accessor]) => {
          const exact = modules().filter(
            (each) => lettersOf(each.slice(top.length)) === lettersOf(path ?? accessor ?? ""),
          );
          // Settings can put a module in any folder, so one that is not found may be any of them.
          return exact.length > 0 ? exact : modules();
        });
        const included = [
          ...(gradleScript(tree, top, "settings") ?? "").matchAll(/includeBuild\s*\(?\s*["']([^"']+)/g),
        ];
        const logic = folders.filter((each) => nameOf(each) === "buildSrc" && parentOf(each) === top);
        return [...used, ...logic, ...included.map(([, path = ""]) => inFolder(top, path))];
      },
      commands: () => (top === folder ? { test: [`${launcher(tree, folder, "gradlew", "gradle")} test`] } : {}),
    };
  });
}
