// The flags in what a person typed after /aidlc, which no shell and no model has parsed.

import { OLD_FLAGS, TYPED_FLAGS } from "../../core/commands.ts";
import { listFolder } from "../../core/files/read.ts";
import { listShipped } from "../../core/files/shipped.ts";
import { intentsDir, spaceDir } from "../../core/layout.ts";
import { DEPTHS } from "../../core/model/route.ts";
import { foldName } from "../../core/text/phrases.ts";
import { currentSpace } from "../records/spaces.ts";
import type { Invocation } from "./command.ts";

/** A command line together with its request, which is empty if there is none. */
export interface NextRequest extends Invocation {
  request: string;
}

/** Whole messages only, so that "config is not read" stays a request. */
export const OLD_COMMAND =
  /^(?:(import|help)(?: --\S+)*|(intent)(?: (?:switch )?(\S+))?|(config|plugin)(?: (?:get|set|list|sync|select|--\S+)(?: \S+){0,3})?)$/i;

export const isOldHabit = ({ request, has }: NextRequest): boolean =>
  [...Object.keys(OLD_FLAGS), "help", "stage"].some(has) ||
  (has("from-prompt") && (request === "" || OLD_COMMAND.test(request)));

/** `flags` count where the command line does not give them; one without a value is taken away. */
export const withFlags = (call: NextRequest, flags: Record<string, string | undefined>): NextRequest => ({
  ...call,
  has: (flag) => (flag in flags && flags[flag] === undefined ? false : call.has(flag) || flag in flags),
  text: (flag) => (flag in flags && flags[flag] === undefined ? undefined : (call.text(flag) ?? flags[flag])),
});

export function withTyped(
  invocation: Invocation,
  root: string,
  typed: { text: string; flags?: Record<string, string> },
): NextRequest {
  const flags = { ...typed.flags };
  const space = () => invocation.text("space") ?? flags.space ?? currentSpace(root);
  const isScope = (name: string) =>
    [
      ...listShipped("scopes"),
      ...listFolder(root, `${spaceDir(space())}/scopes`).map((entry) => `/${entry.name}`),
    ].some((path) => foldName(path).endsWith(`/${foldName(name)}.md`));

  let request = typed.text;
  // After the request, a flag may be its subject ("document --scope foo"), so only a value that fits makes it ours.
  const fits: Record<string, (value: string) => boolean> = {
    scope: isScope,
    depth: isDepth,
    "test-strategy": isDepth,
    review: (value) => ["none", "advisory", "adversarial"].includes(foldName(value)),
  };
  for (;;) {
    const [whole, name = "", value = ""] =
      /\s--(scope|depth|test-strategy|review)[= ](\S+)$/.exec(request.slice(-120)) ?? [];
    if (!whole || !fits[name]?.(value)) break;
    flags[name] ??= value;
    request = request.slice(0, -whole.length).trimEnd();
  }

  // "feature flags are ignored" starts with a scope's name too. Where AI-DLC v2 was used, people mean the scope.
  const [, first = "", gap = "", rest = ""] = /^([^\s:]{1,64})(:\s+|\s+|$)(.*)$/s.exec(request) ?? [];
  const isRouted = ["scope", "stage", "stages"].some((flag) => flag in flags || invocation.has(flag));
  const usedV2 = () => listFolder(root, intentsDir(space())).some(({ name }) => name === "intents.json");
  const isSetOff = gap.startsWith(":") || rest === "" || QUOTED.test(rest);
  if (first && !isRouted && isScope(first) && (isSetOff || usedV2())) {
    flags.scope = first;
    if (isSetOff) request = rest;
  }
  return withFlags({ ...invocation, request: request.replace(QUOTED, "$1") }, flags);
}

const QUOTED = /^["“]([^"“”]+)["”]$/;

const isDepth = (value: string) => DEPTHS.some((depth) => depth === foldName(value));

/** Takes the flags off the front of a text. */
export function splitFlags(typed: string): { text: string; flags: Record<string, string> } {
  const found = { text: typed, flags: {} as Record<string, string> };
  for (let flag = leadingFlag(typed); flag; flag = leadingFlag(flag.rest)) {
    found.flags[flag.name] = flag.value;
    found.text = flag.rest;
  }
  return found;
}

function leadingFlag(text: string): { name: string; value: string; rest: string } | undefined {
  const [flag = "", name = ""] = /^--([a-z-]+)/.exec(text) ?? [];
  const kind = name === "help" ? "switch" : new Map(Object.entries(TYPED_FLAGS)).get(name);
  const [tail, value = ""] =
    (kind && (kind !== "switch" ? /^(?:=|\s+)(\S+)\s*/ : /^(?:\s+|$)/).exec(text.slice(flag.length))) || [];
  const rest = text.slice(flag.length + (tail?.length ?? 0));
  // "--version prints nothing" is a bug report.
  const standsAlone = ["status", "doctor", "version", "help"].includes(name);
  return tail === undefined || (standsAlone && /^[^-]/.test(rest)) ? undefined : { name, value, rest };
}
