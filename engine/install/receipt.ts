// The receipt records what `init` added. A project's is committed, so that any teammate can upgrade or uninstall.
import * as z from "zod/mini";
import { readJson } from "../../core/files/read.ts";
import { LOCAL, WORKSPACE } from "../../core/layout.ts";
import type { Host } from "../../protocols/hosts/host.ts";
import { DEFAULT_HOST, HOSTS, hostOfShell } from "../../protocols/hosts/index.ts";

export const RECEIPTS = { project: `${WORKSPACE}/installed.json`, local: `${LOCAL}/installed.json` };

const Remainder = z.object({
  of: z.string(),
  /** Characters to keep (a positive count), to drop (a negative one) and to put in. */
  steps: z.array(z.union([z.number(), z.string()])),
});
export type Remainder = z.infer<typeof Remainder>;

const FileRecord = z.object({
  kind: z.enum(["file", "section", "entries"]),
  added: z.record(z.string(), z.array(z.string())),
  remainder: z.optional(Remainder),
});
export type FileRecord = z.infer<typeof FileRecord>;

const Receipt = z.object({
  hosts: z.array(z.string()),
  files: z.record(z.string(), FileRecord),
  /** With `--local`: the paths that git is told to overlook, and what that added to its `info/exclude`. */
  hidden: z.optional(z.object({ paths: z.array(z.string()), files: z.record(z.string(), FileRecord) })),
});
export type Receipt = z.infer<typeof Receipt>;

/** A lost or damaged receipt costs little, because unedited files are recognised without it. */
export const readReceipt = (root: string, path: string): Receipt | undefined => readJson(root, path, Receipt);

/** A line for each file, so that git can merge two upgrades. */
export function receiptText({ files, ...rest }: Receipt): string {
  const lines = Object.keys(files)
    .sort()
    .map((path) => `    ${JSON.stringify(path)}: ${JSON.stringify(files[path])}`);
  const head = Object.entries(rest).flatMap(([key, value]) => (value ? `  "${key}": ${JSON.stringify(value)},\n` : []));
  return `{\n${head.join("")}  "files": {\n${lines.join(",\n")}\n  }\n}\n`;
}

/** The hosts that this project is set up for. A set-up without a receipt is from when there was only one host. */
export function installedHosts(root: string): Host[] {
  const names = Object.values(RECEIPTS).flatMap((path) => readReceipt(root, path)?.hosts ?? []);
  return names.length > 0 ? HOSTS.filter(({ name }) => names.includes(name)) : [DEFAULT_HOST];
}

/** The host to name when a person is told what to type. */
export const hostToName = (root: string): Host => hostOfShell() ?? installedHosts(root)[0] ?? DEFAULT_HOST;
