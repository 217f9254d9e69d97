import type { Problem, VerifyCode } from "../../core/errors.ts";
import { CONFIG_FILE } from "../../core/layout.ts";
import type { Finding } from "../../core/model/checks.ts";

export interface VerifyFinding {
  code: VerifyCode;
  /** Only an error fails the run. */
  level: "error" | "warning";
  message: string;
  file: string;
  line?: number;
  fix?: string;
}

export const error = (code: VerifyCode, file: string, message: string, fix?: string): VerifyFinding => ({
  code,
  level: "error",
  message,
  file,
  fix,
});

export const warning = (code: VerifyCode, file: string, message: string, fix?: string): VerifyFinding => ({
  ...error(code, file, message, fix),
  level: "warning",
});

export const fromProblem = ({ code, message, fix, file = ".", line }: Problem): VerifyFinding => ({
  ...error(code, file, message, fix),
  line,
});

const REMEDIES: Partial<Record<Finding["code"], string>> = {
  TEST_WEAKENED: "Put the tests back",
  SECRET_FOUND: "Take it out, and revoke it if it was pushed,",
};

/** The findings of one run share its output, so only the first of them carries it. */
export function fromCheck(finding: Finding, index: number, all: readonly Finding[]): VerifyFinding {
  const { code, file, rule_file, line, message, output } = finding;
  const isFirst = output && all[index - 1]?.output !== output;
  const remedy = REMEDIES[code];
  const fix =
    remedy && `${remedy} or, if this is meant, have a person run \`aidlc check --waive '<reason>'\` at a terminal.`;
  return { ...error(code, file ?? rule_file ?? CONFIG_FILE, isFirst ? `${message}\n${output}` : message, fix), line };
}
