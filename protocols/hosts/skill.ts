// protocols/conductor.md is written for Claude Code. Here it is put in the terms of the other hosts.
import { readPackageFile } from "../../core/files/shipped.ts";
import type { Diagnosis } from "./host.ts";
import { type HostFile, stateOf } from "./sealed.ts";
import { SHARED_SKILL_FILE } from "./shared-names.ts";

interface Terms {
  /** What the person types, as Markdown. */
  invocation?: string;
  picker?: string;
  /** What the host replaces with the person's words. Without one, the model has them from the message itself. */
  placeholder?: string;
}

export function conductorText({ invocation = "`/aidlc`", picker, placeholder }: Terms): string {
  return readPackageFile("protocols/conductor.md")
    .replaceAll("`/aidlc`", () => invocation)
    .replace(/ with AskUserQuestion; without that tool, show both for them to type one,/, (asWritten) =>
      picker ? asWritten.replace("AskUserQuestion", picker) : " in chat, for them to type one,",
    )
    .replace(/\n+.*\$ARGUMENTS.*/, (line) => (placeholder ? line.replace("$ARGUMENTS", () => placeholder) : ""));
}

const IN_ANY_HOST =
  "If `aidlc` is not on PATH, run `node_modules/.bin/aidlc`; with no shell, use its MCP tools. Never lower a call's output limit. Where no sub-agent has the name in `agent`, start a fresh general one and give it the persona's path. `context_warnings` comes before what this text says.";

/** Many hosts read this one file, so it names no host's tools. */
export const sharedSkill = (): HostFile => ({
  path: SHARED_SKILL_FILE,
  header: [
    "name: aidlc",
    "description: Take a piece of work from request to done under the team's rules. Use only when the person names aidlc.",
  ],
  body: `${conductorText({ invocation: "`/aidlc` or `$aidlc`" })}\n${IN_ANY_HOST}\n`,
});

export function diagnoseSkill(root: string, host: string, skill: HostFile = sharedSkill()): Diagnosis[] {
  const state = stateOf(root, skill);
  if (state !== "absent" && state !== "outdated") return [];
  return [
    {
      code: "SKILL_OUTDATED",
      file: skill.path,
      message: `${skill.path} is ${state}.`,
      fix: `Run \`aidlc init --host ${host}\`.`,
    },
  ];
}
