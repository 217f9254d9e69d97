import type { PersonCommand } from "../../command.ts";

export const SESSIONS_COMMANDS: Record<string, PersonCommand> = {
  sessions: {
    usage: "[calibrate]",
    summary: "List who is doing what, and who may be on the same job",
    report: async (invocation) => (await import("./list.ts")).list(invocation),
  },
  "sessions calibrate": {
    usage: "",
    summary: "Hold the similarity threshold against your own past sessions",
    report: async (invocation) => (await import("./calibrate.ts")).calibrate(invocation),
  },
  // Not under `sessions`, which a host may run unasked: this one pushes.
  "claims sync": {
    usage: "",
    summary: "Exchange session purposes with the team's remote now",
    report: async (invocation) => (await import("./sync.ts")).sync(invocation),
  },
};
