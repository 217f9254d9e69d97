import type { Verdict } from "../../core/model/events.ts";
import { lessonLog } from "../../memory/lessons/lesson.ts";
import { forgetPut, lastPut } from "./wordings.ts";

/** A person has decided on a proposal; if they accepted it, its edit has been made. */
export async function lessonSettled(root: string, subject: string, accepted: boolean, verdict: Verdict): Promise<void> {
  const put = lastPut(root, subject);
  if (!put) return;
  await lessonLog(root, put.space).add([{ ...put.lesson, accepted, verdict }]);
  forgetPut(root, subject);
}
