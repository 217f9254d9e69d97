import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import { Check, CheckBlock } from "../../core/model/checks.ts";
import { asYaml, globsIn } from "./as-typed.ts";
import { type CheckFence, checkFencesIn, DISTINCTIVE_KEYS, EXAMPLE, refusal } from "./fences.ts";
import { CHECK_KINDS, kindsWhere, whyDead } from "./kinds.ts";

const SIGN_OF_CHECK = new RegExp(
  `(?:\`{3}|~~~)(?:[^\\n]{0,20}ch[ec]{1,2}k|\\w{0,20}\\s{1,20}(?:${DISTINCTIVE_KEYS}):)`,
  "i",
);

/** Cheap enough to ask of every rule file on every step. */
export const mayHoldChecks = (text: string): boolean => SIGN_OF_CHECK.test(text);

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

/** Includes the checks that can never fire, so that `rules lint` can name each of them. */
export async function wellFormedChecks(file: string, text: string): Promise<Check[]> {
  const checks: Check[] = [];
  for (const fence of checkFencesIn(file, text)) checks.push(...(await parseBlock(file, fence)));
  return checks;
}

const BACKSPACE = { cause: "between double quotes, \\b is a backspace", fix: "Put it in plain single quotes." };

async function parseBlock(file: string, { rule, line, body }: CheckFence): Promise<Check[]> {
  const { parseYaml, withPlainPunctuation } = await import("../../core/text/yaml.ts");
  const text = asYaml(withPlainPunctuation(body));
  const source = { file, text, firstLine: line + 1, code: "BAD_CHECK", example: EXAMPLE } as const;
  const { value: block, lineOf } = parseYaml(source, CheckBlock);
  const globs = (block.in ?? []).flatMap((item) => globsIn(item, body));

  const kinds = kindsWhere();
  const checks = kinds.flatMap((kind): Check[] => {
    const written = block[kind];
    if (written === undefined) return [];
    const read = written.includes("\b") ? BACKSPACE : CHECK_KINDS[kind].read(written, block);
    if ("cause" in read) throw refusal(file, lineOf([kind]), `${read.cause}.`, read.fix);
    return [{ kind, ...read, in: globs, timeout: block.timeout, rule, file, line }];
  });
  if (checks.length > 0) return checks;
  throw refusal(file, line, `a check needs ${kinds.slice(0, -1).join(", ")} or ${kinds.at(-1)}.`);
}
