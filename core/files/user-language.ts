import { type Language, languageNamed, localeLanguage } from "../language.ts";
import { loadConfig } from "./config.ts";

/** For what concerns no one intent. `written` is the language of the person's prompts, as their session has it. */
export async function userLanguage(root: string, written?: Language): Promise<Language> {
  // A slip in the config is reported elsewhere, and is no reason to say nothing here.
  const config = await loadConfig(root).catch(() => undefined);
  return languageNamed(config?.language) ?? written ?? localeLanguage();
}
