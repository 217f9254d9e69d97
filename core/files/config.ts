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

export async function parseConfig(file: string, text: string): Promise<Config> {
  (await import("../text/conflicts.ts")).refuseConflict(file, text);
  const { parseYaml } = await import("../text/yaml.ts");
  return parseYaml(
    {
      file,
      text,
      firstLine: 1,
      code: "BAD_CONFIG",
      example:
        "one `key: value` a line, with a section's keys indented. `aidlc schema config` lists the keys and values.",
    },
    Config,
  ).value;
}

/** Only its outline is checked, since it counts only if this very build wrote it. */
const Parsed = guard<{ build: string; text: string; config: Config }>(
  (value) => typeof Object(value).config?.sessions === "object",
);

export async function loadConfig(root: string): Promise<Config> {
  const file = configFileIn(root);
  const text = (file && readText(root, file, LIMITS.definitionFile)) ?? "";
  if (!file || !/^[^\S\r\n]*[^#\s]/m.test(text))
    return (bundledData("config") as Config | undefined) ?? defaultConfig();
  // Loading the YAML parser would take a third of a step's time budget, and a hash function a tenth.
  const [cache, build] = [new Cache(root, "config", Parsed), buildId()];
  const cached = cache.get("latest");
  if (cached?.text === text && cached.build === build) return cached.config;
  return cache.put("latest", { build, text, config: await parseConfig(file, text) }).config;
}

/** @public to the bundler, which saves the result as `config.json`. */
export const defaultConfig = (): Config => Config.parse({});
