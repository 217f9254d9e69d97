// Helpers for reading hook input.
import type { ToolCall } from "../../core/model/hook.ts";
import { jsonIn } from "../../core/text/json.ts";
import { MaybeFields, Questions } from "./validators.ts";

/** The hosts' pickers take their questions in one shape, and differ in how they give the answers. */
export const pickerOf = (
  questions: unknown,
  answerTo: (index: number, question: string) => string | undefined,
): ToolCall => ({
  kind: "picker",
  questions: (Questions.safeParse(questions).data ?? []).map(({ question, options = [] }, index) => ({
    question,
    options: options.map(({ label }) => label),
    answer: answerTo(index, question),
  })),
});

const FILE_HEADER = /^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/m;

/** The edits in the text of an `apply_patch` call. A move edits both names, and its changes go to the new one. */
export function editsInPatch(patch: string): ToolCall[] {
  const [, ...pieces] = patch.split(FILE_HEADER);
  return pieces.flatMap((path, index) => {
    if (index % 2 === 1) return [];
    const lines = (pieces[index + 1] ?? "").split(/\r?\n/);
    const marked = (mark: string) => lines.flatMap((line) => (line.startsWith(mark) ? line.slice(1) : [])).join("\n");
    return { kind: "edit", path: path.trim(), newText: marked("+"), oldText: marked("-") || undefined };
  });
}

/** Undefined for a text that is not a whole JSON object. */
export const fieldsInJson = (json: string): Record<string, unknown> | undefined => MaybeFields.parse(jsonIn(json));
