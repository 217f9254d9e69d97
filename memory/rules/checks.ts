import { posix } from "node:path";
import * as z from "zod/mini";
import { compilePattern } from "../../core/checks/pattern.ts";
import { digestOf } from "../../core/digest.ts";
import { placeOf, WorkflowError } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { Check, CheckBlock } from "../../core/model/checks.ts";
import { foldName } from "../../core/text/phrases.ts";
import { type Line, scanLines } from "../../core/text/scan.ts";

const EXAMPLE = "\n```check\nforbid: 'parseFloat\\('\nin: src/billing/**\n```";
const KINDS = ["forbid", "require", "run"] as const;

/** Cheap enough to ask of every rule file on every step. */
export const mayHoldChecks = (text: string): boolean =>
  /(?:```|~~~)(?:[^\n]{0,20}ch[ec]{1,2}k|\w{0,20}\s{1,20}forbid:)/i.test(text);

const opensCheck = (line: Line) => line.kind === "fence-open" && /^checks?(?:\s|$)/.test(foldName(line.info));

/** A block that is plainly meant as a check, under a fence such as `yaml check`, `chek` or none. */
function isMislabelled(line: Line, first = ""): boolean {
  if (line.kind !== "fence-open" || opensCheck(line) || foldName(line.info) === "text") return false;
  const isNearly = /\bch[ec]{1,2}ks?\b/i.test(line.info);
  return /^\s*forbid:/i.test(first) || (isNearly && /^\s*(?:require|run|in):/i.test(first));
}

function refusal(file: string, line: number, cause: string, fix = `Write it like this:${EXAMPLE}`): WorkflowError {
  return new WorkflowError({ code: "BAD_CHECK", file, line, message: `${placeOf(file, line)}: ${cause}`, fix });
}

/** The checks in a rule file or a decision record, cached by its content. */
export async function checksIn(root: string, file: string, text: string): Promise<Check[]> {
  if (!mayHoldChecks(text)) return [];
  const [cache, digest] = [new Cache(root, "checks", z.array(Check)), digestOf([file, text])];
  return cache.get(digest) ?? cache.put(digest, await parseChecks(file, text));
}

/** A block that is not understood is refused: passing over it would look like a rule that holds. */
export async function parseChecks(file: string, text: string): Promise<Check[]> {
  const lines = scanLines(text);
  const checks: Check[] = [];
  let rule = posix.basename(file);
  for (const [index, line] of lines.entries()) {
    if (line.kind === "heading") rule = line.title;
    if (line.kind === "text" && /^[\s>]*(?:```|~~~)[ \t]*check\s*$/i.test(line.text)) {
      throw refusal(
        file,
        line.number,
        "this check is quoted or indented, so it is only text.",
        "Start the fence at the margin.",
      );
    }
    if (isMislabelled(line, lines[index + 1]?.text)) {
      const fix = "Open it with ```check, or with ```text if it is only an example.";
      throw refusal(file, line.number, "this block reads like a check, but its fence does not say so.", fix);
    }
    if (!opensCheck(line)) continue;
    let end = index + 1;
    while (lines[end]?.kind === "code") end++;
    if (lines[end]?.kind !== "fence-close") throw refusal(file, line.number, "this check block is never closed.");
    const body = lines.slice(index + 1, end).map((each) => each.text);
    checks.push(...(await parseBlock(body.join("\n"), { rule, file, line: line.number })));
  }
  return checks;
}

async function parseBlock(text: string, place: Pick<Check, "rule" | "file" | "line">): Promise<Check[]> {
  const { parseYaml, withPlainPunctuation } = await import("../../core/text/yaml.ts");
  const { file, line } = place;
  const source = {
    file,
    text: withGlobsQuoted(withPlainPunctuation(text)),
    firstLine: line + 1,
    code: "BAD_CHECK",
    example: EXAMPLE,
  } as const;
  const { value: block, lineOf } = parseYaml(source, CheckBlock);

  const checks = KINDS.flatMap((kind): Check[] => {
    const value = block[kind];
    if (value === undefined) return [];
    const misquoted = value.includes("\b")
      ? "between double quotes, \\b is a backspace."
      : /^[‘“].+[’”]$/.test(value) && "typographic quotes would be part of the text.";
    if (misquoted) throw refusal(file, lineOf([kind]), misquoted, "Put it in plain single quotes.");
    try {
      if (kind !== "run") compilePattern(value);
    } catch (error) {
      const fix = "Write a JavaScript regular expression in single quotes, with a backslash before a literal ( [ or *.";
      throw refusal(file, lineOf([kind]), `${(error as Error).message}.`, fix);
    }
    return [{ kind, value, in: block.in ?? [], timeout: block.timeout, ...place }];
  });
  if (checks.length === 0) throw refusal(file, line, "a check needs forbid, require or run.");
  return checks;
}

/** To YAML a bare `*.ts` is an alias and `!tests` a tag; to whoever wrote them they are globs. */
const withGlobsQuoted = (text: string) =>
  text
    .replace(/^([ \t]*(?:in:|-)[ \t]+)([*!{](?:[ \t]+[^\s#]|\S)*)/gim, (_, key, glob) => key + JSON.stringify(glob))
    .replace(/^[ \t]*in:[ \t]+\[[^'"\n]*\]/gim, (list) =>
      list.replace(/[*!](?<=[[,] *.)(?:\{[^{}]*\}|[^,\]])*/g, (glob) => JSON.stringify(glob.trim())),
    );
