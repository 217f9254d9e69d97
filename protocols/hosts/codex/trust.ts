// Codex skips, without a word, a hook that the person has not trusted as it now reads. This asks its config the same.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { sha256 } from "../../../core/digest.ts";
import { repositoryOf } from "../../../core/files/root.ts";
import { withoutBom } from "../../../core/text/encoding.ts";
import type { Diagnosis } from "../host.ts";
import { badSettings } from "../install/json.ts";
import { type SettingsEntry, serves, valueAt } from "../install/wants.ts";
import { CONFIG_FILE, HOOKS_FILE, HOW_TO_TRUST } from "./names.ts";

function readToml(path: string): unknown {
  try {
    return existsSync(path) ? parse(withoutBom(readFileSync(path, "utf8")), { integersAsBigInt: "asNeeded" }) : {};
  } catch (error) {
    // The parser's message quotes the file, which may hold secrets.
    throw badSettings(path, "this cannot be read as TOML", Number(valueAt(error, ["line"])) || undefined);
  }
}

const labelOf = (event: string) => event.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** Of the entry with Codex's defaults filled in, and its keys in order. */
function hashOf(event: string, group: unknown, handler: object): string {
  const hooks = [{ async: false, timeout: event === "SessionEnd" ? 1 : 600, ...handler }];
  const identity = { event_name: labelOf(event), matcher: valueAt(group, ["matcher"]), hooks };
  const keys = [...Object.keys(identity), ...hooks.flatMap(Object.keys)].sort();
  return `sha256:${sha256(JSON.stringify(identity, keys))}`;
}

/** Codex takes a linked worktree's trust from the main checkout. */
function checkoutsOf(root: string): string[] {
  const main = /^(.+)[\\/]\.git[\\/]worktrees[\\/]/.exec(repositoryOf(root)?.gitDir ?? "")?.[1];
  return main ? [root, main] : [root];
}

function standingOf(root: string, config: unknown, settings: unknown, entry: SettingsEntry) {
  const [event, groups] = [entry.at.at(-1) ?? "", valueAt(settings, entry.at)];
  const at = Array.isArray(groups) ? groups.findIndex((group) => serves(entry, group)) : -1;
  const group = valueAt(groups, [at]);
  const handlers = valueAt(group, ["hooks"]);
  if (!Array.isArray(handlers)) return "absent";
  const index = handlers.findIndex((handler) => String(valueAt(handler, ["command"])).includes("aidlc"));
  const state = checkoutsOf(root)
    .map((folder) => `${join(folder, HOOKS_FILE)}:${labelOf(event)}:${at}:${index}`)
    .map((key) => valueAt(config, ["hooks", "state", key]))
    .find(Boolean);
  if (valueAt(state, ["enabled"]) === false) return "disabled";
  return valueAt(state, ["trusted_hash"]) === hashOf(event, group, handlers[index]) ? "trusted" : "untrusted";
}

/** Nothing for a teammate who has never run Codex. */
export function diagnoseTrust(root: string, settings: unknown, entries: SettingsEntry[]): Diagnosis[] {
  const home = resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));
  if (!existsSync(home)) return [];
  const personalFile = join(home, "config.toml");
  const [personal, shared] = [readToml(personalFile), readToml(join(root, CONFIG_FILE))];

  const switchIn = (config: unknown) =>
    valueAt(config, ["features", "hooks"]) ?? valueAt(config, ["features", "codex_hooks"]);
  if ((switchIn(shared) ?? switchIn(personal)) === false) {
    const file = switchIn(shared) === false ? CONFIG_FILE : personalFile;
    const fix = "Remove `hooks = false` from its [features].";
    return [{ code: "HOOKS_DISABLED", file, message: `${file} switches all of Codex's hooks off.`, fix }];
  }
  const level = checkoutsOf(root)
    .flatMap((checkout) => [checkout, repositoryOf(checkout)?.top ?? checkout])
    .map((folder) => valueAt(personal, ["projects", folder, "trust_level"]))
    .find(Boolean);
  const untrusted = (message: string): Diagnosis => ({
    code: "HOOKS_UNTRUSTED",
    file: HOOKS_FILE,
    message,
    fix: HOW_TO_TRUST,
  });
  if (level !== "trusted") return [untrusted("Codex does not trust this folder, so it runs none of aidlc's hooks.")];

  const eventsThatAre = (standing: string) =>
    entries
      .filter((entry) => standingOf(root, personal, settings, entry) === standing)
      .map(({ at }) => at.at(-1))
      .join(", ");
  const [off, skipped] = [eventsThatAre("disabled"), eventsThatAre("untrusted")];
  const problems = skipped ? [untrusted(`Codex skips aidlc's hooks for ${skipped}: they are new or changed.`)] : [];
  if (!off) return problems;
  const [message, fix] = [
    `aidlc's hooks for ${off} are switched off in Codex.`,
    "Type /hooks there and switch them on.",
  ];
  return [...problems, { code: "HOOKS_DISABLED", file: personalFile, message, fix }];
}
