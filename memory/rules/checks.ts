import * as z from "zod/mini";
import { compilePattern } from "../../core/checks/pattern.ts";
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import { Check, CheckBlock } from "../../core/model/checks.ts";
import { asYaml, globsIn } from "./as-typed.ts";
import { whyDead } from "./dead-checks.ts";
import { type CheckFence, checkFencesIn, EXAMPLE, refusal } from "./fences.ts";

const KINDS = ["forbid", "require", "run"] as const;

/** Cheap enough to ask of every rule file on every step. */
export const mayHoldChecks = (text: string): boolean =>
  /(?:```|~~~)(?:[^\n]{0,20}ch[ec]{1,2}k|\w{0,20}\s{1,20}forbid:)/i.test(text);

/** The checks in a rule file or a decision record, cached by its content. */
export async function checksIn(root: string, file: string, text: string): Promise<Check[]> {
  if (!mayHoldChecks(text)) return [];
  const [cache, digest] = [new Cache(root, "checks", z.array(Check)), digestOf([buildId(), file, text])];
  return cache.get(digest) ?? cache.put(digest, await parseChecks(file, text));
}

/** A block that is not understood, or can never fire, is refused: passing over it would look like a rule that holds. */
export async function parseChecks(file: string, text: string): Promise<Check[]> {
  const checks = await wellFormedChecks(file, text);
  for (const check of checks) {
    const dead = whyDead(check);
    if (dead) throw refusal(file, check.line, `this check can never match: ${dead.cause}.`, dead.fix);
  }
  return checks;
}

/** Those that can never fire as well, for `lint` to name each of them. */
export async function wellFormedChecks(file: string, text: string): Promise<Check[]> {
  const checks: Check[] = [];
  for (const fence of checkFencesIn(file, text)) checks.push(...(await parseBlock(file, fence)));
  return checks;
}

async function parseBlock(file: string, { rule, line, body }: CheckFence): Promise<Check[]> {
  const { parseYaml, withPlainPunctuation } = await import("../../core/text/yaml.ts");
  const text = asYaml(withPlainPunctuation(body));
  const source = { file, text, firstLine: line + 1, code: "BAD_CHECK", example: EXAMPLE } as const;
  const { value: block, lineOf } = parseYaml(source, CheckBlock);
  const globs = (block.in ?? []).flatMap((item) => globsIn(item, body));

  const checks = KINDS.flatMap((kind): Check[] => {
    const written = block[kind];
    if (written === undefined) return [];
    // The line break that ends a YAML block (`forbid: |`) is no part of the pattern.
    const value = kind === "run" ? written : written.replace(/(?<=.)\n$/, "");
    if (value.includes("\b"))
      throw refusal(
        file,
        lineOf([kind]),
        "between double quotes, \\b is a backspace.",
        "Put it in plain single quotes.",
      );
    try {
      if (kind !== "run") compilePattern(value);
    } catch (error) {
      const fix = "Write a JavaScript regular expression in single quotes, with a backslash before a literal ( [ or *.";
      throw refusal(file, lineOf([kind]), `${(error as Error).message}.`, fix);
    }
    return [{ kind, value, in: globs, timeout: block.timeout, rule, file, line }];
  });
  if (checks.length === 0) throw refusal(file, line, "a check needs forbid, require or run.");
  return checks;
}
