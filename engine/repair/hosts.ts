// Which guarantees hold in each host that is set up, and whether its hooks run.

import { attempt } from "../../core/errors.ts";
import type { Finding } from "../../core/findings.ts";
import { type Session, startHookRan } from "../../memory/sessions/session.ts";
import { allSessions, readSession } from "../../memory/sessions/store.ts";
import { type Guarantee, guaranteesOf } from "../../protocols/hosts/guarantees.ts";
import type { Host } from "../../protocols/hosts/host.ts";
import { callingSession, hostOfShell } from "../../protocols/hosts/index.ts";
import { diagnoseSetUp } from "../install/diagnose.ts";
import { installedHosts } from "../install/receipt.ts";

export interface HostReport {
  name: string;
  title: string;
  /** The release that aidlc's own tests run. */
  tested: string | null;
  hooks: "none" | "never fired" | "firing" | "silent" | "off";
  guarantees: Guarantee[];
}

/** Includes the host whose agent runs this command, which may never have been set up. */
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
  return latest ? (startHookRan(latest) ? "firing" : "silent") : "never fired";
}

const STOPS_HOOKS: Finding["code"][] = ["HOOKS_MISSING", "HOOKS_DISABLED", "HOOKS_UNTRUSTED"];

export async function reportOnHost(root: string, host: Host): Promise<HostReport> {
  // A host runs no hook from settings that cannot be read.
  const isOff = await diagnoseSetUp(root, host).then(
    (problems) => problems.some(({ code }) => STOPS_HOOKS.includes(code)),
    () => true,
  );
  const hooks = host.dialect && isOff ? "off" : hooksOf(root, host);
  return {
    name: host.name,
    title: host.title,
    tested: host.tested ?? null,
    hooks,
    guarantees: guaranteesOf(host, hooks !== "off" && hooks !== "silent"),
  };
}

export function diagnoseSilence(root: string, host: Host): Finding<"fix">[] {
  if (hooksOf(root, host) !== "silent") return [];
  const which = hostOfShell() === host ? "this session" : `the latest ${host.title} session`;
  const fix = host.activation ?? `Restart ${host.title} in the project's root folder, and trust the folder if it asks.`;
  return [{ code: "HOOKS_SILENT", message: `No hook ran when ${which} started.`, fix }];
}
