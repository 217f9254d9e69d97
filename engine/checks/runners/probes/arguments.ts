// Reads and edits a runner's arguments.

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

/** Removes options together with their values. */
export const withoutOptions = (args: readonly string[], ...names: string[]): string[] =>
  args.filter((arg, index) => !isOption(arg, names) && !names.includes(args[index - 1] ?? ""));

/** Adds options before any `--`, since the arguments after that are for another program. */
export function withOptions(args: readonly string[], ...options: string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return [...args.slice(0, end), ...options, ...args.slice(end)];
}
