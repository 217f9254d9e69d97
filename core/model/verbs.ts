/** The commands that print a directive. */
export const CONDUCTOR_VERBS = [
  "next",
  "continue",
  "report",
  "answer",
  "revise",
  "park",
  "abandon",
  "restore",
] as const;
export type ConductorVerb = (typeof CONDUCTOR_VERBS)[number];

export const isConductorVerb = (word: string | undefined): word is ConductorVerb =>
  CONDUCTOR_VERBS.some((verb) => verb === word);

/** The ways out, which work in any state. */
export const isWayOut = (verb: string): boolean => verb === "park" || verb === "abandon";

/** Commands that a host may run unasked beside the conductor's, since they change nothing outside aidlc/.local. */
export const READ_ONLY_VERBS = [
  "status",
  "trace",
  "compile",
  "schema",
  "space list",
  "rules explain",
  "rules lint",
  "knowledge search",
  "knowledge list",
  "knowledge show",
  "knowledge lint",
  "knowledge stats",
  "adr list",
  "adr show",
  "adr find",
  "adr lint",
  "adr stats",
  "sessions",
  "journal list",
  "retro",
  "save",
  "load",
] as const;

/** Safe as they stand, and not with every flag: `doctor --fix` rewrites logs, and `check` runs only what is trusted. */
export const READ_ONLY_LINES = ["doctor", "doctor --json", "check", "check --json"] as const;
