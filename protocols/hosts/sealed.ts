// A Markdown file that `init` writes carries the digest of its own text, which tells an earlier release's copy from one
// that a team has edited, also where no receipt says what was installed.
import { digestOfText } from "../../core/digest.ts";
import { readText } from "../../core/files/read.ts";
import { digestOfWording } from "../../core/unformatted.ts";
import type { WholeFile } from "./install/wants.ts";

export interface HostFile {
  path: string;
  /** The lines of its front matter. */
  header: string[];
  body: string;
}

const SEAL = /^# aidlc:(\w+)\r?\n/m;
const sealOf = (text: string) => digestOfText(text).slice(0, 12);

export function sealed({ path, header, body }: HostFile): WholeFile {
  // With the blank line that formatters put there.
  const text = `---\n${header.join("\n")}\n---\n\n${body.trimStart()}`;
  return { kind: "file", path, text: text.replace("\n", `\n# aidlc:${sealOf(text)}\n`) };
}

export const hasIntactSeal = (text: string): boolean => SEAL.exec(text)?.[1] === sealOf(text.replace(SEAL, ""));

export function stateOf(root: string, file: HostFile): "absent" | "current" | "outdated" | "edited" {
  const installed = readText(root, file.path);
  if (installed === undefined) return "absent";
  // By its words, as `init` goes, which leaves a formatted file as it is.
  if (digestOfWording(file.path, installed) === digestOfWording(file.path, sealed(file).text)) return "current";
  return hasIntactSeal(installed) ? "outdated" : "edited";
}
