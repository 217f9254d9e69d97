export const NAME = "gemini";
export const COMMAND_FILE = ".gemini/commands/aidlc.toml";
export const AGENTS_DIR = ".gemini/agents";
export const SETTINGS_FILE = ".gemini/settings.json";
/** The host sets this variable only for hooks, so the dialect prefixes it to each command that names aidlc. */
export const SESSION_VARIABLE = "GEMINI_SESSION_ID";

export const TOOLS = {
  shell: "run_shell_command",
  write: "write_file",
  edit: "replace",
  read: "read_file",
  skill: "activate_skill",
  dispatch: "invoke_agent",
  picker: "ask_user",
};
