// The receipt records what `init` added. A project's is committed, so that any teammate can upgrade or uninstall.
import { readJson } from "../../core/files/read.ts";
import { LOCAL, RECEIPT_FILE } from "../../core/layout.ts";
import type { Host } from "../../protocols/hosts/host.ts";
import { DEFAULT_HOST, HOSTS, hostOfShell } from "../../protocols/hosts/index.ts";
import { Receipt } from "../../protocols/hosts/install/validators.ts";

export const RECEIPTS = { project: RECEIPT_FILE, local: `${LOCAL}/installed.json` };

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
