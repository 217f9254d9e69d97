import { realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { attempt, type DiagnosisCode } from "../../../core/errors.ts";
import { diagnoseHooks, diagnoseSyntax } from "../diagnose.ts";
import type { Diagnosis } from "../host.ts";
import { readJsonc } from "../install/json.ts";
import { diagnoseOutputLimit, layeredSettings } from "../layered-settings.ts";
import { HOOK_NAME, HOOKS, PLAIN_SHELL } from "./entries.ts";
import { userFolder } from "./home.ts";
import { SETTINGS_FILE, TOOLS } from "./names.ts";

export function diagnoseSettings(root: string): Diagnosis[] {
  const settings = readJsonc(root, SETTINGS_FILE);
  const personal = join(userFolder(), "settings.json");
  const setting = layeredSettings(root, [SETTINGS_FILE, personal]);
  const problems = diagnoseOutputLimit(
    "truncateToolOutputThreshold",
    setting("tools", "truncateToolOutputThreshold")[0],
  );
  const report = (code: DiagnosisCode, file: string, cause: string, fix: string) =>
    problems.push({ code, file, message: `${file} ${cause}.`, fix });

  problems.push(...diagnoseHooks(SETTINGS_FILE, HOOKS, [settings], "Run `aidlc init`."));
  problems.push(...diagnoseSyntax(root, SETTINGS_FILE, "Gemini CLI", ["comment"]));

  const [enabled] = setting("hooksConfig", "enabled");
  if (enabled?.value === false)
    report("HOOKS_DISABLED", enabled.file, "switches every hook off", 'Remove "hooksConfig.enabled" from it.');
  for (const { file, value } of setting("hooksConfig", "disabled")) {
    if (Array.isArray(value) && value.includes(HOOK_NAME))
      report("HOOKS_DISABLED", file, "switches aidlc's hooks off", 'Remove "aidlc" from "hooksConfig.disabled".');
  }

  for (const { file } of setting("model", "summarizeToolOutput", TOOLS.shell)) {
    const fix = 'Remove "model.summarizeToolOutput" from it.';
    report("OUTPUT_CUT", file, "has a command's output summarised, so rules would not arrive as written", fix);
  }
  if (setting(...PLAIN_SHELL.at)[0]?.value !== false) {
    const fix = `Set "${PLAIN_SHELL.at.join(".")}" to false in it.`;
    report("OUTPUT_CUT", SETTINGS_FILE, "leaves the interactive shell on, which can garble and cut rules", fix);
  }

  // A project's own settings are not read before it is trusted.
  const checksTrust = !setting("security", "folderTrust", "enabled").some(
    ({ file, value }) => file === personal && !value,
  );
  if (checksTrust && isUntrusted(root)) {
    const fix = "Start Gemini CLI in this folder and trust it, or type /permissions there.";
    report("HOOKS_UNTRUSTED", SETTINGS_FILE, "is ignored, because Gemini CLI does not trust this folder", fix);
  }
  return problems;
}

/** The longest path that holds the folder decides. Someone who has never been asked may not use this host at all. */
function isUntrusted(root: string): boolean {
  const { GEMINI_CLI_TRUST_WORKSPACE: forced } = process.env;
  if (forced === "true" || forced === "false") return forced === "false";
  const rules = Object.entries(attempt(() => readJsonc(userFolder(), "trustedFolders.json")).value ?? {});
  const here = `${realpathSync(root)}${sep}`.toLowerCase();
  const holds = (folder: string) => here.startsWith(join(folder, sep).toLowerCase());
  const [, level] =
    rules
      .filter(([path, level]) => holds(level === "TRUST_PARENT" ? dirname(path) : path))
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return rules.length > 0 && level !== "TRUST_FOLDER" && level !== "TRUST_PARENT";
}
