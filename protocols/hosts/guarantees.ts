// Derives what aidlc guarantees in a host from that host's abilities, for `doctor` and the table in docs/hosts.md.
import { formatBytes, LIMITS } from "../../core/limits.ts";
import type { Host } from "./host.ts";

export interface Guarantee {
  name: string;
  holds: boolean;
  /** How it holds, or what happens instead. */
  how: string;
}

export const partBytesIn = ({ outputLimit }: Host): number => Math.min(LIMITS.rulesPart, outputLimit);

const TO_SUBAGENTS = {
  brief: "in its brief",
  context: "as context at its start",
  none: "no: stages run inline",
} as const;

/** `hooksRun` is false where a host has hooks, but something in this project keeps them from running. */
export function guaranteesOf(host: Host, hooksRun = true): Guarantee[] {
  const isHeard = host.dialect !== undefined && hooksRun;
  const ways = [isHeard && host.picker && "picker", isHeard && "typed word", "`aidlc approve`"];
  const byHooks = (isAble: boolean, how = isAble ? "yes" : "no") =>
    isAble && !hooksRun ? { holds: false, how: "not while its hooks are off" } : { holds: isAble, how };
  return [
    { name: "Rules arrive whole", holds: true, how: `in parts of ${formatBytes(partBytesIn(host))}` },
    { name: "Rules reach a sub-agent", ...byHooks(host.subagentRules !== "none", TO_SUBAGENTS[host.subagentRules]) },
    { name: "Only a person approves", holds: true, how: ways.filter(Boolean).join(", ") },
    { name: "Edits are guarded", ...byHooks(host.dialect !== undefined) },
    { name: "An early stop is pushed on", ...byHooks(host.pushesOn) },
  ];
}
