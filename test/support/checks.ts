import { expect } from "vitest";
import { SPACE } from "./project.ts";

export const PROJECT_RULES = `${SPACE}/memory/project.md`;

/** A section whose check fence is on its third line. */
export const checkRule = (title, ...lines) => `## ${title}\nIt matters.\n\`\`\`check\n${lines.join("\n")}\n\`\`\`\n`;

/** The person trusts the commands, and the report goes on. */
export function trusting(session, ask) {
  expect(ask).toMatchObject({ topic: "trust" });
  session.pick(ask, "Approve");
  return session.next();
}

/** For `toMatchObject`: a report that was refused, with such a finding among others. */
export const refusedFor = (code: string, fields = {}) => ({
  code: "CHECK_FAILED",
  findings: expect.arrayContaining([expect.objectContaining({ code, ...fields })]),
});
