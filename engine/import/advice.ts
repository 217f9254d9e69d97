import { attempt } from "../../core/errors.ts";
import type { Diagnosis } from "../../protocols/hosts/host.ts";
import { importHint } from "../records/old-intents.ts";
import { stepsToSwitchOff } from "./old-hooks.ts";

/** What is left to do in a project that comes from AI-DLC v2. */
export function importAdvice(root: string): Diagnosis[] {
  const [message, [step] = []] = [importHint(root), attempt(() => stepsToSwitchOff(root)).value];
  const advice: Diagnosis[] = [];
  if (message) advice.push({ code: "NOT_IMPORTED", message, fix: "`aidlc import --dry-run` shows what it would do." });
  if (step) {
    advice.push({
      code: "OLD_HOOKS",
      file: step.path,
      message: `${step.path} still runs AI-DLC v2.`,
      fix: "Run `aidlc import --switch-hooks`, then restart the host.",
    });
  }
  return advice;
}
