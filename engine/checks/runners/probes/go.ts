// Starts `go test` with its events as JSON, and prints them as text again.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hasOption, valuesOf, withoutFlags } from "./arguments.ts";
import { type Call, GO_PACKAGES_FILE, GO_PROFILE_FILE, type Launch, outputOf } from "./launch.ts";

export interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

export function goEventIn(line: string): GoEvent | undefined {
  try {
    return line.startsWith('{"') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export const goTestsIn = (source: string): string[] =>
  [...source.matchAll(/^func ((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\(/gmu)].map(([, name = ""]) => name);

export function goTest({ program, args, folder, request }: Call): Launch {
  const cwd = resolve(valuesOf(args, "-C")[0] ?? ".");
  const list = (format: string, packages: Iterable<string>) =>
    outputOf(program, ["list", "-e", "-f", format, ...packages], cwd);
  const [profile, ownProfile] = [join(folder, GO_PROFILE_FILE), valuesOf(args, "-coverprofile", "--coverprofile")[0]];
  const folders = new Set(request.cover.filter((file) => file.endsWith(".go")).map(dirname));
  // Some toolchains lack `covdata`, and then coverage fails every package that has no tests.
  const canCover = folders.size > 0 && !ownProfile && outputOf(program, ["tool", "-n", "covdata"], cwd);
  const covered = canCover
    ? [...folders].flatMap((each) => list("{{if not .Error}}{{.ImportPath}}{{end}}", [each])?.trim() || [])
    : [];

  const added = [
    "-json",
    "-failfast=false",
    ...(hasOption(args, "-run", "--run") ? [] : narrowing(request.only)),
    ...(covered.length > 0 ? [`-coverprofile=${profile}`, `-coverpkg=${covered.join(",")}`] : []),
  ];
  const own = withoutFlags(args, "-json", "--json", "-failfast", "--failfast");
  // `-C` must stay the first option.
  const test = own.indexOf("test");
  const start = test + 1 + (own[test + 1] === "-C" ? 2 : Number(own[test + 1]?.startsWith("-C=") ?? false));
  const packages = new Set(covered);
  const wantsJson = hasOption(args, "-json", "--json");
  return {
    args: own.toSpliced(start, 0, ...added),
    display(line) {
      const event = goEventIn(line);
      if (event?.Package) packages.add(event.Package);
      if (!event || wantsJson) return line;
      const isProgress = /^(?:=== (?:RUN|PAUSE|CONT)|\s*--- PASS)/.test(event.Output ?? "");
      return isProgress && !hasOption(args, "-v") ? "" : (event.Output ?? "");
    },
    afterwards() {
      const named = [...packages].filter((name) => name !== "command-line-arguments");
      const loose = args.find((arg) => arg.endsWith(".go")) ?? "any.go";
      const places = named.length > 0 ? list("{{.ImportPath}}\t{{.Dir}}", named) : "";
      writeFileSync(
        join(folder, GO_PACKAGES_FILE),
        `command-line-arguments\t${dirname(resolve(cwd, loose))}\n${places ?? ""}`,
      );
      if (ownProfile && existsSync(resolve(cwd, ownProfile))) copyFileSync(resolve(cwd, ownProfile), profile);
    },
  };
}

/** Go runs packages and not files, so this selects the files' tests by name. */
function narrowing(only: readonly string[] | undefined): string[] {
  // A folder in the list stands for tests whose file is not known, so nothing can be left out.
  if (!only || only.some((path) => !/\.\w+$/.test(path))) return [];
  const files = only.filter((file) => file.endsWith("_test.go") && existsSync(file));
  return [`-run=^(${files.flatMap((file) => goTestsIn(readFileSync(file, "utf8"))).join("|")})$`];
}
