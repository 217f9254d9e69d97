import { WORKSPACE } from "../layout.ts";
import { LIMITS } from "../limits.ts";
import { Config } from "../model/config.ts";
import { Cache, guard } from "./cache.ts";
import { entryFinder, notDangling, readText } from "./read.ts";
import { buildId, bundledData } from "./shipped.ts";

export function configFileIn(root: string): string | undefined {
  const find = entryFinder(root, WORKSPACE);
  return notDangling(root, find("config.yaml") ?? find("config.yml"));
}

export const parseConfig = async (file: string, text: string): Promise<Config> =>
  (await import("./parse-config.ts")).configIn(file, text);

/** Only its outline is checked, since it counts only if this very build wrote it. */
const Parsed = guard<{ build: string; text: string; config: Config }>(
  (value) => typeof Object(value).config?.sessions === "object",
);

export async function loadConfig(root: string): Promise<Config> {
  const file = configFileIn(root);
  const text = (file && readText(root, file, LIMITS.definitionFile)) ?? "";
  if (!file || !/^[^\S\r\n]*[^#\s]/m.test(text))
    return (bundledData("config") as Config | undefined) ?? defaultConfig();
  const stored = storedConfig(root, text);
  return stored.config ?? stored.keep(await parseConfig(file, text));
}

/** What this text was last parsed to. Loading the YAML parser would take a third of a step's time budget. */
export function storedConfig(root: string, text: string): { config?: Config; keep(config: Config): Config } {
  const [cache, build] = [new Cache(root, "config", Parsed), buildId()];
  const cached = cache.get("latest");
  return {
    // Comparing the texts is quicker than loading a hash function.
    config: cached?.text === text && cached.build === build ? cached.config : undefined,
    keep: (config) => cache.put("latest", { build, text, config }).config,
  };
}

/** @public to the bundler, which saves the result as `config.json`. */
export const defaultConfig = (): Config => Config.parse({});
