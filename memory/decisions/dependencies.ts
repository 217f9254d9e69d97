// Finds the packages that a manifest, a fragment of one, or an install command names.
import { KEYWORDS } from "../../core/shell/keywords.ts";
import { invocationsIn, operandsOf } from "../../core/shell/read.ts";

const TOML_OR_PIP =
  /^[ \t]*\[(?:[\w.-]*\.)?[\w-]*dependencies\.([\w-]+)\]|^[ \t]*(?!(?:version|python|edition)\b)([\w.-]+?)(?:\.workspace)?\s*=\s*(?:["'][\d^~*<>=]|\{|true)|(?<=^[ \t]*|[[,] *)["']([A-Za-z][\w.-]*)(?:\[[^\]\n]*\])? *(?:["'] *(?:[,\]]|$)|[<>=~!;@(])|(?:module|group) *= *"([^"\n]+)"/gm;

const MANIFESTS: [name: RegExp, dependency: RegExp][] = [
  [
    /^(?:package|composer|deno|bower)\.jsonc?$/,
    /"(?!version"|node")([^"\s]+)"\s*:\s*"(?:[\d^~*<>=]|latest|next|dev-|(?:npm|jsr|workspace|catalog|github|git|file|https?)[:+])/g,
  ],
  [/^(?:.*requirements.*|constraints)\.(?:txt|in)$/, /^[ \t]*([A-Za-z][\w.-]*)/gm],
  [/^(?:(?:pyproject|cargo|libs\.versions)\.toml|pipfile|setup\.py)$/, TOML_OR_PIP],
  [/^go\.mod$/, /^(?:require)?[ \t]*(\S+) v\d\S*[ \t\r]*$/gm],
  [/^(?:gemfile|podfile|.*\.gemspec)$/, /^[ \t]*(?:gem|pod|\w+\.add_\w*dependency)[ (]+["']([^"'\n]+)/gm],
  [/^pom\.xml$/, /<artifactId>([^<]+)/g],
  [/^build\.gradle(?:\.kts)?$/, /["']([\w.-]+:[\w.-]+)[:"']/g],
  [/\.(?:[cf]s|vb)proj$|^directory\.packages\.props$/, /<Package(?:Reference|Version) +Include="([^"]+)/g],
  [/^pubspec\.yaml$/, /^ {2}(\w+):/gm],
  [/^mix\.exs$/, /\{:(\w+),/g],
  [/^package\.swift$/, /\.package\(.*?url: *"https:\/\/([^"\n]+?)(?:\.git)?"/g],
];

/** Long runs of blanks are shortened first, because the patterns backtrack over them. */
const LONG_INDENT = /[ \t]{4,}/g;

function patternFor(path: string): RegExp | undefined {
  const name = path.replace(/^.*[\\/]/, "").toLowerCase();
  return MANIFESTS.find(([manifest]) => manifest.test(name))?.[1];
}

export const isManifest = (path: string): boolean => patternFor(path) !== undefined;

/** The packages that `after` names and `before` does not. A change of version does not count. */
export function addedDependencies(path: string, before: string, after: string): string[] {
  const pattern = patternFor(path);
  if (!pattern) return [];
  const namesIn = (text: string) =>
    [...text.replace(LONG_INDENT, "   ").matchAll(pattern)].map((match) => match.slice(1).find(Boolean) ?? "");
  const known = new Set(namesIn(before));
  return [...new Set(namesIn(after))].filter((name) => !known.has(name));
}

const INSTALLER =
  /^(?:npm|pnpm|yarn|bun|expo|deno|pip3?|uv|poetry|pipenv|cargo|go|bundle|composer|dotnet|flutter|dart)$/;

export function installedBy(line: string): string[] {
  return invocationsIn(line).flatMap(({ program, args }) => {
    const verb = args.findIndex((arg) => (KEYWORDS.installs as readonly string[]).includes(arg));
    // In `npm run install`, the word names a script.
    const before = operandsOf(args.slice(0, verb), /^-|^workspace$/);
    if (!INSTALLER.test(program) || verb < 0 || before.some((word) => !/^(?:workspace|pip|pub)$/.test(word))) return [];
    const named = args.slice(verb + (args[verb + 1] === "package" ? 2 : 1));
    return operandsOf(named, /^(?:-r|-w|--filter|--workspace)$/).flatMap(
      (word) => /^(?:npm:|jsr:)?(@?[A-Za-z][\w./-]*)/.exec(word)?.[1] ?? [],
    );
  });
}
