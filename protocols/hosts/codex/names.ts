export const NAME = "codex";
export const HOOKS_FILE = ".codex/hooks.json";
export const CONFIG_FILE = ".codex/config.toml";

/** These are patterns, because Codex prefixes a tool's name with its namespace and no separator. */
export const TOOLS = { shell: "^Bash$", patch: "^apply_patch$", spawn: ".*spawn_agent$", message: ".*send_input$" };

export const HOW_TO_TRUST = "Start Codex in this project, trust the folder, type /hooks and trust aidlc's entries.";
