import type { Finding } from "../../core/findings.ts";

/** SARIF 2.1.0. `prefix` is the project's folder within the repository, which is where code hosts resolve paths. */
export function toSarif(findings: readonly Finding<"file">[], version: string, prefix: string): object {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const results = findings.map(({ code, level, message, fix, file, line }) => ({
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level,
    // Square brackets would make a link of whatever the message quotes.
    message: { text: (fix ? `${message} ${fix}` : message).replace(/[[\]\\]/g, "\\$&") },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: `${prefix}${file}`.split("/").map(encodeURIComponent).join("/") },
          region: { startLine: Math.max(line ?? 1, 1) },
        },
      },
    ],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "aidlc", version, rules: codes.map((id) => ({ id })) } }, results }],
  };
}
