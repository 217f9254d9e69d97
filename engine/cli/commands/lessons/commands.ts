import type { PersonCommand } from "../../command.ts";

export const JOURNAL_COMMANDS: Record<string, PersonCommand> = {
  "journal log": {
    usage:
      "<skill> <success|failure|partial> [--issue N] [--duration-turns N] [--mode M] [--error-category C] " +
      "[--error-msg TEXT] [--error-phase P] [--recovery TEXT] [--recovery-turns N]",
    summary: "Record a run that the hooks cannot see",
    words: [2, 2],
    flags: {
      issue: "text",
      "duration-turns": "text",
      mode: "text",
      "error-category": "text",
      "error-msg": "text",
      "error-phase": "text",
      recovery: "text",
      "recovery-turns": "text",
    },
    report: async (invocation) => (await import("./log.ts")).log(invocation),
  },
  "journal list": {
    usage: "[--skill S] [--outcome O] [--category C] [--kind K] [--intent ID] [--issue N] [--since 7d] [--limit N]",
    summary: "Show recorded runs and failures",
    flags: {
      skill: "text",
      outcome: "text",
      category: "text",
      kind: "text",
      intent: "text",
      issue: "text",
      since: "text",
      limit: "text",
    },
    report: async (invocation) => (await import("./list.ts")).list(invocation),
  },
  "journal import": {
    usage: "[folder]",
    summary: "Read a journal of one JSON file per entry (~/.claude/journal)",
    words: [0, 1],
    report: async (invocation) => (await import("./import.ts")).importJournal(invocation),
  },
  retro: {
    usage: "[--since 7d]",
    summary: "Find what keeps failing, propose rules, and show whether earlier ones worked",
    flags: { since: "text" },
    report: async (invocation) => (await import("./retro.ts")).retro(invocation),
  },
  "retro propose": {
    usage:
      "<id> [--rule TEXT] [--to project|team|<stage or skill>] " +
      "[--run COMMAND | --forbid REGEX | --require REGEX | --no-check] [--in GLOB]",
    summary: "Put a proposal, as drafted or in other words, to a person",
    words: [1, 1],
    flags: { rule: "text", to: "text", run: "text", forbid: "text", require: "text", in: "text", "no-check": "switch" },
    report: async (invocation) => (await import("./propose.ts")).propose(invocation),
  },
  "retro reject": {
    usage: "<id>",
    summary: "Drop a proposal until its failure happens again (needs a person at a terminal)",
    words: [1, 1],
    report: async (invocation) => (await import("./propose.ts")).reject(invocation),
  },
  "retro finish": {
    usage: "",
    summary: "End the retrospective, so that the next one starts from here",
    report: async (invocation) => (await import("./retro.ts")).finish(invocation),
  },
  save: {
    usage: "[--progress TEXT] [--decisions TEXT] [--next TEXT]",
    summary: "Keep progress, decisions and the next step for a new session",
    words: [0, Number.POSITIVE_INFINITY],
    flags: { progress: "text", decisions: "text", next: "text" },
    report: async (invocation) => (await import("./handoff.ts")).save(invocation),
  },
  load: {
    usage: "[--session ID]",
    summary: "Show what was saved, and where the work stands now",
    flags: { session: "text" },
    report: async (invocation) => (await import("./handoff.ts")).load(invocation),
  },
};
