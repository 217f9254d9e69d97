import type { LintCode, LintFinding } from "../../../core/errors.ts";

export interface Remark extends LintFinding {
  /** An error means that a rule or a check does not do what it says. */
  severity: "error" | "warning";
}

export type Place = Pick<Remark, "file" | "line">;

const remark =
  (severity: Remark["severity"]) =>
  (code: LintCode, { file, line }: Place, message: string, fix: string): Remark => ({
    severity,
    code,
    file,
    line,
    message,
    fix,
  });

export const error = remark("error");
export const warning = remark("warning");
