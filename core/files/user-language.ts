import { type Language, languageNamed, localeLanguage } from "../language.ts";
import { loadConfig } from "./config.ts";

/** The language for messages that belong to no intent. `written` is the language of the session's prompts. */
export async function userLanguage(root: string, written?: Language): Promise<Language> {
  // A faulty config is reported elsewhere, and must not stop this message.
  const config = await loadConfig(root).catch(() => undefined);
  return languageNamed(config?.language) ?? written ?? localeLanguage();
}
