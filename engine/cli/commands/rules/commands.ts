import type { PersonCommand } from "../../command.ts";

const LAYER = "[--layer project|team|org|<phase>]";

export const RULES_COMMANDS: Record<string, PersonCommand> = {
  "rules explain": {
    usage: "<stage> [--space S]",
    summary: "Show the rules that a stage gets, which win, and their size",
    flags: { space: "text" },
    words: [1, 1],
    report: async (invocation) => (await import("./explain.ts")).explain(invocation),
  },
  "rules lint": {
    usage: "[--space S]",
    summary: "Find dead checks and paths, duplicates, misnamed files and bloat",
    flags: { space: "text" },
    report: async (invocation) => (await import("./lint.ts")).lint(invocation),
  },
  "rules add": {
    usage: `"<text>" | - | --from-prompt ${LAYER} [--section H] [--space S]`,
    summary: "Append a rule to a layer",
    flags: { layer: "text", section: "text", space: "text", "from-prompt": "switch" },
    words: [0, Number.POSITIVE_INFINITY],
    report: async (invocation) => (await import("./add.ts")).add(invocation),
  },
  "rules import": {
    usage: `[--take 1,3|all] ${LAYER} [--remove] [--space S]`,
    summary: "Take over sections of CLAUDE.md, AGENTS.md, Cursor, Copilot or Kiro rules",
    flags: { take: "text", layer: "text", remove: "switch", space: "text" },
    report: async (invocation) => (await import("./import.ts")).importRules(invocation),
  },
  "rules sync": {
    usage: "[<repository>] [--ref R] [--path DIR] [--force] [--space S]",
    summary: "Copy org.md and shared knowledge from a git repository, pinned",
    flags: { ref: "text", path: "text", force: "switch", space: "text" },
    words: [0, 1],
    report: async (invocation) => (await import("./sync.ts")).sync(invocation),
  },
};
