// What `doctor` says of each host that is set up: which guarantees hold there, and whether its hooks are heard from.

import { attempt } from "../../core/errors.ts";
import type { Session } from "../../memory/sessions/session.ts";
import { allSessions, readSession } from "../../memory/sessions/store.ts";
import { type Guarantee, guaranteesOf } from "../../protocols/hosts/guarantees.ts";
import type { Diagnosis, Host } from "../../protocols/hosts/host.ts";
import { callingSession, hostOfShell } from "../../protocols/hosts/index.ts";
import { installedHosts } from "../install/receipt.ts";
import { table } from "../terminal/table.ts";

export interface HostReport {
  name: string;
  title: string;
  /** The release that aidlc's own tests run. */
  tested: string | null;
  hooks: "none" | "never fired" | "firing" | "silent";
  guarantees: Guarantee[];
}

/** Also the one that asks, which may never have been set up. */
export const hostsToExamine = (root: string): Host[] => [
  ...new Set([...installedHosts(root), hostOfShell() ?? []].flat()),
];

/** Only the latest session counts, since what was wrong before it may have been mended. */
function hooksOf(root: string, host: Host): HostReport["hooks"] {
  if (!host.dialect) return "none";
  const latest: Session | undefined =
    hostOfShell() === host
      ? readSession(root, callingSession())
      : attempt(() => allSessions(root))
          .value?.filter((session) => session.host === host.name)
          .sort((a, b) => b.lastActive - a.lastActive)[0];
  return latest ? (latest.vouched ? "firing" : "silent") : "never fired";
}

export const reportOn = (root: string, host: Host): HostReport => ({
  name: host.name,
  title: host.title,
  tested: host.tested ?? null,
  hooks: hooksOf(root, host),
  guarantees: guaranteesOf(host, hooksOf(root, host) !== "silent"),
});

export function diagnoseSilence(root: string, host: Host): Diagnosis[] {
  if (hooksOf(root, host) !== "silent") return [];
  const which = hostOfShell() === host ? "this session" : `the latest ${host.title} session`;
  const fix = host.activation ?? `Restart ${host.title} in the project's root folder, and trust the folder if it asks.`;
  return [{ code: "HOOKS_SILENT", message: `No hook ran when ${which} started.`, fix }];
}

const HOOKS = {
  none: "no hooks",
  "never fired": "hooks registered, but never fired here yet",
  firing: "hooks fire",
  silent: "hooks registered, but silent",
};

export const describeHost = ({ title, tested, hooks, guarantees }: HostReport): string =>
  [
    `${title} (${tested ? `tested with ${tested}` : "not tested"}): ${HOOKS[hooks]}`,
    table(
      guarantees.map(({ name, holds, how }) => [holds ? "✓" : "-", name, how === "yes" ? "" : how]),
      "  ",
    ),
  ].join("\n");
