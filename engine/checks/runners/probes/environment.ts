// The variables that carry the probes to wherever a command starts its runner.
import { delimiter, join } from "node:path";

export const SCRATCH_PREFIX = "aidlc-run-";
export const PRELOAD_FILE = "preload.cjs";
export const AROUND_FILE = "around.cjs";
export const SHIMS_FOLDER = "bin";
export const PYTHON_FOLDER = "python";

const IN_SCRATCH = new RegExp(`${SCRATCH_PREFIX}\\w{6}[\\\\/]+(?:${SHIMS_FOLDER}|${PYTHON_FOLDER})$`);
const PRELOAD = new RegExp(`--require "[^"]*${SCRATCH_PREFIX}\\w{6}[\\\\/]+${PRELOAD_FILE}" ?`, "g");

/** The name of the PATH variable, which Windows spells `Path`. */
export const pathKeyOf = (env: NodeJS.ProcessEnv): string =>
  (process.platform === "win32" && Object.keys(env).find((key) => key.toUpperCase() === "PATH")) || "PATH";

export const preloadOption = (scratch: string): string => `--require ${JSON.stringify(join(scratch, PRELOAD_FILE))}`;

export function addProbes(env: NodeJS.ProcessEnv, scratch: string): void {
  removeProbes(env);
  const putFirst = (key: string, value: string, separator: string) => {
    env[key] = env[key] ? `${value}${separator}${env[key]}` : value;
  };
  putFirst("NODE_OPTIONS", preloadOption(scratch), " ");
  putFirst(pathKeyOf(env), join(scratch, SHIMS_FOLDER), delimiter);
  putFirst("PYTHONPATH", join(scratch, PYTHON_FOLDER), delimiter);
}

/** Each probe does this as its runner starts, so that a runner which a test starts is neither counted nor altered. */
export function removeProbes(env: NodeJS.ProcessEnv): void {
  const change = (key: string, without: (value: string) => string) => {
    const value = env[key];
    if (!value?.includes(SCRATCH_PREFIX)) return;
    if (without(value)) env[key] = without(value);
    else delete env[key];
  };
  const withoutFolders = (list: string) =>
    list
      .split(delimiter)
      .filter((folder) => !IN_SCRATCH.test(folder))
      .join(delimiter);
  change("NODE_OPTIONS", (options) => options.replace(PRELOAD, "").trim());
  change(pathKeyOf(env), withoutFolders);
  change("PYTHONPATH", withoutFolders);
}
