// The rules that nothing can hold, each with the reason that a person accepted. They are kept apart from the rules, so
// that no model has to read them, and a reason lapses when its rule is reworded.
import { Document, isSeq, parseDocument } from "yaml";
import * as z from "zod/mini";
import { maskCredentials } from "../../core/files/mask.ts";
import { readText } from "../../core/files/read.ts";
import { spaceDir } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { eolOf, withEol } from "../../core/text/encoding.ts";
import { parseYaml } from "../../core/text/yaml.ts";
import { gistOf } from "../../memory/rules/sections.ts";

const Unchecked = z.strictObject({ file: z.string(), reason: z.string(), rules: z.array(z.string()) });
const Reasons = z.strictObject({ unchecked: z.optional(z.array(Unchecked)) });

export const reasonsFile = (space: string): string => `${spaceDir(space)}/unchecked.yaml`;

const keyOf = (path: string, words: string) => `${path}\n${gistOf(maskCredentials(words))}`;

/** Returns a function that gives a rule's reason, if it has one. */
export function readReasons(root: string, space: string): (rule: { path: string; text: string }) => string | undefined {
  const file = reasonsFile(space);
  const text = readText(root, file, LIMITS.definitionFile);
  if (!text) return () => undefined;
  const example = "\nunchecked:\n  - file: AGENTS.md\n    reason: No diff shows it\n    rules: [Keep answers short.]";
  const { unchecked = [] } = parseYaml({ file, text, firstLine: 1, code: "BAD_FILE", example }, Reasons).value;
  const reasons = new Map(
    unchecked.flatMap(({ file, reason, rules }) => rules.map((words) => [keyOf(file, words), reason])),
  );
  return ({ path, text }) => reasons.get(keyOf(path, text));
}

const OPENING = " The rules that nothing can hold, and why. Take one out to have `aidlc enforce` ask about it again.";

/** The text of the reasons' file with more entries. What people wrote in it stays. */
export function withReasons(text: string, added: readonly z.infer<typeof Unchecked>[]): string {
  const document: Document = text.trim()
    ? parseDocument(text)
    : Object.assign(new Document({}), { commentBefore: OPENING });
  if (!isSeq(document.get("unchecked"))) document.set("unchecked", document.createNode([]));
  for (const { file, reason, rules } of added)
    document.addIn(
      ["unchecked"],
      document.createNode({ file, reason, rules: rules.map((words) => maskCredentials(words)) }),
    );
  return withEol(document.toString({ lineWidth: 0 }), eolOf(text));
}
