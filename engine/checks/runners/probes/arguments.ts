// Small edits to a runner's arguments.

const isOption = (arg: string, names: readonly string[]) => names.includes(arg.split("=", 1)[0] ?? "");

export const hasOption = (args: readonly string[], ...names: string[]): boolean =>
  args.some((arg) => isOption(arg, names));

/** The values of an option, whether spelt `name=value` or `name value`. */
export const valuesOf = (args: readonly string[], ...names: string[]): string[] =>
  args.flatMap((arg, index) => {
    if (!isOption(arg, names)) return [];
    return arg.includes("=") ? arg.slice(arg.indexOf("=") + 1) : (args[index + 1] ?? []);
  });

export const withoutFlags = (args: readonly string[], ...names: string[]): string[] =>
  args.filter((arg) => !isOption(arg, names));

/** For options that take a value, which goes too. */
export const withoutOptions = (args: readonly string[], ...names: string[]): string[] =>
  args.filter((arg, index) => !isOption(arg, names) && !names.includes(args[index - 1] ?? ""));

/** At the end of the program's own arguments: what follows `--` is for another. */
export function withOptions(args: readonly string[], ...options: string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return [...args.slice(0, end), ...options, ...args.slice(end)];
}
