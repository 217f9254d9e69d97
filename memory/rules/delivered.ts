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

/** Writes what an agent would have been sent of a rule file to a local copy. Returns its path, unless that fails. */
function copyOf(root: string, name: string, text: string): string | undefined {
  const copy = `${LOCAL}/rules/${name.replace(`${SPACES}/`, "")}`;
  return attempt(() => writeIfChanged(root, copy, text)).problem ? undefined : copy;
}

/** The file for an agent to read itself. That is a copy if it has examples, or if only its description is sent. */
export function pathToRead(
  root: string,
  { path, text, source }: { path: string; text: string; source?: { onRequest: boolean } },
): string {
  const sent = source?.onRequest ? `[${path}]\n${text}` : withoutExamples(text);
  return (sent !== text && copyOf(root, path, sent)) || path;
}

/** The same for the section of a file that starts on `line`. Returns nothing if the file's own lines will do. */
export function copyOfSection(root: string, path: string, line: number, text: string): string | undefined {
  const sent = withoutExamples(text);
  return sent === text ? undefined : copyOf(root, `${path}.${line}.md`, sent);
}
