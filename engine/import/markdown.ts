// Reads the fields that AI-DLC v2's state files and audit trails share. Models edit both, so this is forgiving.
import { foldName } from "../../core/text/phrases.ts";

const FIELD = /^\s*(?:[-*+]\s+)?(?:\*\*|__)([^*:：]{1,60})(?:(?:\*\*|__)\s*[:：]|[:：]\s*(?:\*\*|__))(.*)$/s;
const PLAIN_FIELD = /^\s*[-*+]\s+([a-z][a-z ]{1,40})[:：](.*)$/is;

/** Parses `**Key**: value`, and returns the key in lower case. */
export function fieldIn(line: string): [key: string, value: string] | undefined {
  const [, key, value = ""] = FIELD.exec(line) ?? PLAIN_FIELD.exec(line) ?? [];
  return key === undefined ? undefined : [foldName(key).trim().replace(/\s+/g, " "), value.trim()];
}

/** The name that a value starts with, less any emphasis around it and any note after it. */
export const nameIn = (value = ""): string | undefined =>
  /^[\s*_`"']*([\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,63})/u.exec(foldName(value))?.[1]?.replace(/[-_]+$/, "");

export const namesIn = (value = ""): string[] => value.split(/[,、]/).flatMap((item) => nameIn(item) ?? []);
