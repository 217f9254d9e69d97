// A copy of the base borrows what the project has installed, since installing it again would need the network. What is
// installed often points back at the project's own code, and there it must reach the copy: otherwise the base would be
// tested with the new code, and a new failure would pass for an old one.
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, sep } from "node:path";
import { git, namesIn } from "../../core/files/git.ts";

const DEPENDENCY_FOLDER = /(?:^|\/)(?:node_modules|\.venv|venv|vendor)\/?$/;

/** Returns what a command that runs in `folder` of the copy needs in its environment. */
export function borrowDependencies(root: string, tree: string, folder: string): Record<string, string> {
  // Other ignored folders are not linked, since a build writes there.
  const ignored = git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  for (const listed of namesIn(ignored).filter((each) => DEPENDENCY_FOLDER.test(each))) {
    const path = listed.replace(/\/$/, "");
    const [own, copy] = [join(root, path), join(tree, path)];
    if (!existsSync(own) || !existsSync(dirname(copy)) || existsSync(copy)) continue;
    if (path.endsWith("node_modules")) mirrorPackages(realpathSync.native(root), tree, own, copy);
    else symlinkSync(own, copy, "junction");
  }
  const sources = join(tree, folder, "src");
  const isSourceLayout = existsSync(sources) && !existsSync(join(sources, "__init__.py"));
  const ahead = [isSourceLayout ? sources : join(tree, folder), process.env.PYTHONPATH];
  // The path comes before an editable install, and uv must not point the borrowed environment at the copy.
  return { PYTHONPATH: ahead.filter(Boolean).join(delimiter), UV_NO_SYNC: "1" };
}

/** A link for each package, where a workspace's leads to the copy of it. */
function mirrorPackages(root: string, tree: string, own: string, copy: string): void {
  mkdirSync(copy);
  for (const entry of readdirSync(own, { withFileTypes: true })) {
    const [installed, link] = [join(own, entry.name), join(copy, entry.name)];
    if (entry.isDirectory() && entry.name.startsWith("@")) mirrorPackages(root, tree, installed, link);
    else if (!entry.isFile() && existsSync(installed)) {
      const place = entry.isSymbolicLink() ? relative(root, realpathSync.native(installed)) : "..";
      const isWorkspace = !isAbsolute(place) && !place.split(sep).some((name) => ["..", "node_modules"].includes(name));
      symlinkSync(isWorkspace ? join(tree, place) : installed, link, "junction");
    } else if (entry.isFile()) copyFileSync(installed, link);
  }
}
