import type { PersonCommand } from "../../command.ts";

const MANY = Number.POSITIVE_INFINITY;

export const KNOWLEDGE_COMMANDS: Record<string, PersonCommand> = {
  "knowledge search": {
    usage: '"<words>" [--limit N] [--agent A] [--space S]',
    summary: "Find the sections of the team's documents that match",
    flags: { limit: "text", agent: "text", space: "text" },
    words: [1, MANY],
    report: async (invocation) => (await import("./search.ts")).search(invocation),
  },
  "knowledge list": {
    usage: "[part of a path] [--all] [--agent A] [--space S]",
    summary: "List the knowledge files",
    flags: { all: "switch", agent: "text", space: "text" },
    words: [0, 1],
    report: async (invocation) => (await import("./list.ts")).list(invocation),
  },
  "knowledge show": {
    usage: "<path>[#<heading> | #L<first>-<last>] [--space S]",
    summary: "Print a knowledge file or one of its sections",
    flags: { space: "text" },
    words: [1, MANY],
    report: async (invocation) => (await import("./show.ts")).show(invocation),
  },
  "knowledge add": {
    usage: "<file or folder>... [--agent A] [--force] [--space S]",
    summary: "Add documents, converting PDF, Word and HTML to Markdown",
    flags: { agent: "text", force: "switch", space: "text" },
    words: [1, MANY],
    report: async (invocation) => (await import("./add.ts")).add(invocation),
  },
  "knowledge lint": {
    usage: "[--space S]",
    summary: "Find misfiled, empty and unreadable knowledge, and broken links",
    flags: { space: "text" },
    report: async (invocation) => (await import("./lint.ts")).lint(invocation),
  },
  "knowledge stats": {
    usage: "[--space S]",
    summary: "Show how much of the offered knowledge was opened",
    flags: { space: "text" },
    report: async (invocation) => (await import("./stats.ts")).stats(invocation),
  },
  "space list": {
    usage: "",
    summary: "List the spaces, each one team's rules, knowledge and intents",
    report: async (invocation) => (await import("./spaces.ts")).list(invocation),
  },
  "space create": {
    usage: "<name>",
    summary: "Create a space",
    words: [1, 1],
    report: async (invocation) => (await import("./spaces.ts")).create(invocation),
  },
  "space switch": {
    usage: "<name>",
    summary: "Choose the space in which this checkout starts new work",
    words: [1, 1],
    report: async (invocation) => (await import("./spaces.ts")).switchTo(invocation),
  },
};
