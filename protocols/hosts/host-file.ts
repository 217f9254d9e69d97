// The Markdown files that `init` writes for a host. Each carries the digest of its own text, called its seal, which
// tells an earlier release's copy from one that a team has edited, even without a receipt.
import { digestOfText } from "../../core/digest.ts";
import { readText } from "../../core/files/read.ts";
import type { AgentDefinition } from "../../core/model/method.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { digestOfWording } from "../../core/unformatted.ts";
import type { WholeFile } from "./install/resources.ts";

export interface HostFile {
  path: string;
  /** The lines of its front matter. */
  header: string[];
  body: string;
}

const SEAL = /^# aidlc:(\w+)\r?\n/m;
const sealOf = (text: string) => digestOfText(text).slice(0, 12);

export function sealed({ path, header, body }: HostFile): WholeFile {
  // The blank line after the front matter is there because formatters would add it.
  const text = `---\n${header.join("\n")}\n---\n\n${body.trimStart()}`;
  return { kind: "file", path, text: text.replace("\n", `\n# aidlc:${sealOf(text)}\n`) };
}

export const hasIntactSeal = (text: string): boolean => SEAL.exec(text)?.[1] === sealOf(text.replace(SEAL, ""));

export function stateOf(root: string, file: HostFile): "absent" | "current" | "outdated" | "edited" {
  const installed = readText(root, file.path);
  if (installed === undefined) return "absent";
  // Compare the wording and not the bytes, as `init` does, so that a formatted file still counts as current.
  if (digestOfWording(file.path, installed) === digestOfWording(file.path, sealed(file).text)) return "current";
  return hasIntactSeal(installed) ? "outdated" : "edited";
}

/** The file that makes a persona a host's sub-agent. It only points to a team's own, so an edit needs no new `init`. */
export const agentFile = (
  folder: string,
  { name, file, shipped, header, body }: AgentDefinition,
  moreHeader: string[] = [],
): HostFile => ({
  path: `${folder}/${name}.md`,
  header: [
    `name: ${JSON.stringify(name)}`,
    `description: ${JSON.stringify(oneLine(header.description ?? `The aidlc agent ${name}`))}`,
    ...moreHeader,
  ],
  body: shipped ? body : `Read ${file}, in the project's root, and work as it says.\n`,
});
