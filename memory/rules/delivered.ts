// A rule file as the model gets it. A check's examples are there to test the check, so they are left out.
import { attempt } from "../../core/errors.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL, SPACES } from "../../core/layout.ts";
import { scanLines } from "../../core/text/scan.ts";

const MAY_HOLD_EXAMPLES = /^[^\S\r\n]*["']?(?:bad|good)["']?[ \t]*[:：]/im;
const KEY = /^(\s*)["']?([a-z][\w-]*)["']?[ \t]*(?:：|:(?:\s|$))/i;

/** The text without the `bad` and `good` keys of its check blocks. It reads no YAML, since hooks and steps call it. */
export function withoutExamples(text: string): string {
  if (!MAY_HOLD_EXAMPLES.test(text)) return text;
  const lines = scanLines(text);
  // A block's own keys stand as far in as its first one. Whatever is deeper belongs to a value.
  let block: { margin?: number; isInExamples?: boolean } | undefined;
  const kept = lines.map((line, index) => {
    if (line.kind !== "code")
      block = line.kind === "fence-open" && /^checks?(?:\s|$)/i.test(line.info) ? {} : undefined;
    const [, indentation = "", key] = (block && line.kind === "code" && KEY.exec(line.text)) || [];
    if (block && key) {
      block.margin ??= indentation.length;
      if (indentation.length <= block.margin) block.isInExamples = /^(?:bad|good)$/i.test(key);
    }
    return block?.isInExamples ? "" : text.slice(line.offset, lines[index + 1]?.offset);
  });
  return kept.join("");
}

/**
 * Where an agent that has to read a rule file itself finds what it would have been sent. That is a local copy if the
 * file has examples, or if only its description is sent.
 */
export function pathToRead(
  root: string,
  file: { path: string; text: string; source?: { onRequest: boolean } },
): string {
  const [sent, copy] = [withoutExamples(file.text), `${LOCAL}/rules/${file.path.replace(`${SPACES}/`, "")}`];
  if (sent === file.text && !file.source?.onRequest) return file.path;
  const text = file.source?.onRequest ? `[${file.path}]\n${sent}` : sent;
  return attempt(() => writeIfChanged(root, copy, text)).problem ? file.path : copy;
}
