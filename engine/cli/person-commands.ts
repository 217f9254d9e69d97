// Each command loads only when it is run, so none adds to another's start-up.

import type { PersonCommand } from "./command.ts";
import { ADR_COMMANDS } from "./commands/decisions/commands.ts";
import { KNOWLEDGE_COMMANDS } from "./commands/knowledge/commands.ts";
import { JOURNAL_COMMANDS } from "./commands/lessons/commands.ts";
import { RULES_COMMANDS } from "./commands/rules/commands.ts";
import { SESSIONS_COMMANDS } from "./commands/sessions/commands.ts";

export const PERSON_COMMANDS: Record<string, PersonCommand> = {
  init: {
    usage: "[--host A,B] [--local | --user] [--space S] [--dry-run] [--force]",
    summary: "Set up this repository, or bring it up to this release: rule files, the /aidlc skill, hooks",
    flags: { host: "text", local: "switch", user: "switch", space: "text", "dry-run": "switch", force: "switch" },
    report: async (invocation) => (await import("./commands/init.ts")).init(invocation),
  },
  uninstall: {
    usage: "[--host A,B] [--local | --user] [--purge] [--dry-run] [--force]",
    summary: "Remove what init added; with --purge, the workspace too",
    flags: { host: "text", local: "switch", user: "switch", purge: "switch", "dry-run": "switch", force: "switch" },
    report: async (invocation) => (await import("./commands/uninstall.ts")).uninstall(invocation),
  },
  mcp: {
    usage: "",
    summary: "Serve the conductor's commands and search to an MCP client, over stdio",
    report: async ({ cwd }) => (await import("../mcp/server.ts")).serve(cwd),
  },
  status: {
    usage: "[--intent ID] [--mermaid | --line [-]] | --all",
    summary: "Show where the work stands and what comes next",
    flags: { intent: "text", all: "switch", mermaid: "switch", line: "switch" },
    words: [0, 1],
    report: async (invocation) => (await import("./commands/status.ts")).status(invocation),
  },
  approve: {
    usage: "[--intent ID] [--base REF]",
    summary: "Review and approve what waits for you, or what changed since your approval, at a terminal",
    flags: { intent: "text", base: "text" },
    report: async (invocation) => (await import("./commands/approve.ts")).approve(invocation),
  },
  view: {
    usage: "[--port N] [--no-open] | --stop | --export FILE [--intent ID]",
    summary: "Review and approve in the browser, or export an intent as one HTML file",
    flags: { port: "text", "no-open": "switch", stop: "switch", serve: "switch", export: "text", intent: "text" },
    report: async (invocation) => (await import("./commands/view.ts")).view(invocation),
  },
  doctor: {
    usage: "[--fix] [--discard]",
    summary:
      "Check the set-up and the records; with --fix, repair what is safe to repair; with --discard, let go of lost events",
    flags: { fix: "switch", discard: "switch" },
    report: async (invocation) => (await import("./commands/doctor.ts")).doctor(invocation),
  },
  redact: {
    usage: "[text]",
    summary: "Take a text, or every known secret, out of the records, at a terminal",
    words: [0, 1],
    report: async (invocation) => (await import("./commands/redact.ts")).redact(invocation),
  },
  compile: {
    usage: "[--scope S] [--depth D] [--space S] [--mermaid]",
    summary: "Check the method and show its stages in run order",
    flags: { scope: "text", depth: "text", space: "text", mermaid: "switch" },
    report: async (invocation) => (await import("./commands/compile.ts")).compile(invocation),
  },
  schema: {
    usage: "[name]",
    summary: "Print the JSON Schema of a stage, scope, config or directive, for editors",
    words: [0, 1],
    report: async (invocation) => (await import("./commands/schema.ts")).schema(invocation),
  },
  trace: {
    usage: "[id] [--intent ID]",
    summary: "Follow each requirement to its stories, design, unit and tests",
    flags: { intent: "text" },
    words: [0, 1],
    report: async (invocation) => (await import("./commands/trace.ts")).trace(invocation),
  },
  check: {
    usage: "[--base REF] [--trust] [--rerun] [--waive REASON]",
    summary: "Run the rules' checks and the project's tests on the working tree",
    flags: { base: "text", trust: "switch", rerun: "switch", waive: "text" },
    report: async (invocation) => (await import("./commands/check.ts")).check(invocation),
  },
  verify: {
    usage: "[--base REF] [--trust | --skip-commands] [--format text|markdown|sarif] [--sarif FILE] [--markdown FILE]",
    summary: "Check a branch's records and rerun its checks, for CI",
    flags: {
      base: "text",
      trust: "switch",
      "skip-commands": "switch",
      format: "text",
      sarif: "text",
      markdown: "text",
    },
    report: async (invocation) => (await import("./commands/verify.ts")).verify(invocation),
  },
  import: {
    usage: "[--dry-run] [--switch-hooks]",
    summary: "Take over an AI-DLC v2 workspace where it lies",
    flags: { "dry-run": "switch", "switch-hooks": "switch" },
    report: async (invocation) => (await import("./commands/import.ts")).importWorkspace(invocation),
  },
  completions: {
    usage: "bash|zsh|fish",
    summary: "Print the script that completes aidlc's commands in a shell",
    words: [1, 1],
    report: async (invocation) => (await import("./commands/completions.ts")).completions(invocation),
  },
  demo: {
    usage: "[folder]",
    summary: "Watch a scripted agent fix a bug in a scratch repository",
    words: [0, 1],
    report: async (invocation) => (await import("./commands/demo.ts")).demo(invocation),
  },
  ...RULES_COMMANDS,
  ...KNOWLEDGE_COMMANDS,
  ...ADR_COMMANDS,
  ...SESSIONS_COMMANDS,
  ...JOURNAL_COMMANDS,
};
