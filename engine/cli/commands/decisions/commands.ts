import type { PersonCommand } from "../../command.ts";

export const ADR_COMMANDS: Record<string, PersonCommand> = {
  "adr list": {
    usage: "[--live]",
    summary: "List the architecture decision records and their status",
    flags: { live: "switch" },
    report: async (invocation) => (await import("./browse.ts")).list(invocation),
  },
  "adr show": {
    usage: "<number or path>",
    summary: "Show a record, with what it chose, rejected and governs",
    words: [1, 1],
    report: async (invocation) => (await import("./browse.ts")).show(invocation),
  },
  "adr find": {
    usage: '"<text>"',
    summary: "Search the live records, best first",
    words: [1, Number.POSITIVE_INFINITY],
    report: async (invocation) => (await import("./browse.ts")).find(invocation),
  },
  "adr new": {
    usage: '"<title>" [--accepted] [--folder F]',
    summary: "Start a record in the project's own style",
    flags: { accepted: "switch", folder: "text" },
    words: [1, Number.POSITIVE_INFINITY],
    report: async (invocation) => (await import("./author.ts")).create(invocation),
  },
  "adr supersede": {
    usage: '<old> ("<new title>" | --by <record>)',
    summary: "Replace a record with a new or an existing one",
    flags: { by: "text" },
    words: [1, Number.POSITIVE_INFINITY],
    report: async (invocation) => (await import("./author.ts")).supersede(invocation),
  },
  "adr lint": {
    usage: "",
    summary: "Check the records' statuses, numbers, links and index pages",
    report: async (invocation) => (await import("./lint.ts")).lint(invocation),
  },
  "adr stats": {
    usage: "",
    summary: "Show whether the records reach the agent, and are read",
    report: async (invocation) => (await import("./stats.ts")).stats(invocation),
  },
};
