// Shared by the two parts of the jest probe, which may run in different processes.

/** Names the project's own copy of jest-circus. */
export const CIRCUS_VARIABLE = "AIDLC_JEST_CIRCUS";

export interface FileResult {
  testFilePath: string;
  testExecError?: { message?: string };
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failureMessages: string[];
    /** Added by the probe. */
    bodyState?: "not-run" | "meant-to-fail";
  }[];
}
