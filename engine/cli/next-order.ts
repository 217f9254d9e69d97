import { usageError } from "../../core/errors.ts";
import type { Message } from "../../core/model/directives.ts";
import { DEPTHS, type Depth } from "../../core/model/route.ts";
import { suggest } from "../../core/text/nearest.ts";
import { foldName, oneLine } from "../../core/text/phrases.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import type { Order } from "../conductor/conduct.ts";
import { spaceNamed } from "../records/spaces.ts";
import type { Invocation } from "./command.ts";
import { textFromArgument, textFromPrompt } from "./free-text.ts";
import { isOldHabit, type NextRequest, TYPED_FLAGS, withTyped } from "./typed-flags.ts";

const START = "aidlc next '<request>'";

export const NEXT_USAGE = [
  '("<request>" | - | --from-prompt) [--scope S | --stage S | --stages A,B] [--depth D] [--space S]',
  "       aidlc next [--intent ID] [--resend]",
  '       aidlc next --replan [--scope S] [--depth D] | --add A,B | --skip A,B --reason "<text>"',
].join("\n");

export const NEXT_FLAGS = {
  ...TYPED_FLAGS,
  ...Object.fromEntries(["stages", "add", "skip", "reason"].map((flag) => [flag, "text" as const])),
  ...Object.fromEntries(["from-prompt", "resend", "replan"].map((flag) => [flag, "switch" as const])),
};

const nameIn = (typed?: string) => (typed === undefined ? undefined : foldName(typed));
const namesIn = (typed?: string) =>
  nameIn(typed)
    ?.split(/[\s,]+/)
    .filter(Boolean);

export function depthIn(typed: string | undefined): Depth | undefined {
  const depth = DEPTHS.find((known) => known === nameIn(typed));
  if (depth || typed === undefined) return depth;
  throw usageError(`There is no depth "${typed}".`, suggest(typed, DEPTHS));
}

export async function nextOrder(invocation: Invocation, root: string): Promise<Order | Message> {
  const call = invocation.has("from-prompt")
    ? withTyped(invocation, root, textFromPrompt(root, callingSession(), START))
    : { ...invocation, request: textFromArgument(invocation.words.join(" ")).text };
  const plain = isOldHabit(call) ? await (await import("./old-habits.ts")).translate(call, root) : call;
  return "request" in plain ? (plain.request ? startOrder(plain, root) : stepOrder(plain)) : plain;
}

function startOrder({ request, words, text, has }: NextRequest, root: string): Order {
  if (["intent", "replan", "add", "skip"].some(has) || (has("from-prompt") && words.length > 0)) {
    throw usageError(
      "A request starts new work, and comes from one place.",
      `Run \`${START}\`, or \`aidlc next\` with no request.`,
    );
  }
  const route = { scope: nameIn(text("scope")), only: nameIn(text("stage")), stages: namesIn(text("stages")) };
  if (Object.values(route).filter((choice) => choice !== undefined).length > 1 || route.stages?.length === 0) {
    throw usageError(
      "Name one scope, one stage, or a list of stages.",
      `Usage: ${START} [--scope S | --stage S | --stages A,B]`,
    );
  }
  const space = spaceNamed(root, text("space"));
  return { verb: "request", work: { request, space, route: { ...route, depth: depthIn(text("depth")) } } };
}

function stepOrder({ words, text, has }: Invocation): Order {
  const changesRoute = ["replan", "add", "skip", "depth"].some(has);
  if (words.length > 0 || has("stage") || has("stages") || (has("scope") && !has("replan"))) {
    throw usageError(
      "The request is missing.",
      `Usage: ${START} [--scope S]. To change the scope of work in progress, add --replan.`,
    );
  }
  const [stages, reason] = [namesIn(text("skip")), oneLine(text("reason") ?? "", 400)];
  if (stages && (!reason || ["add", "scope", "depth"].some(has))) {
    throw usageError(
      "Skipping needs a reason, and goes alone.",
      "Usage: aidlc next --skip <stage> --reason '<why it does not apply>'",
    );
  }
  const replan = {
    scope: nameIn(text("scope")),
    depth: depthIn(text("depth")),
    add: namesIn(text("add")) ?? [],
    skip: stages && { stages, reason },
  };
  return { verb: "next", intent: text("intent"), resend: has("resend"), replan: changesRoute ? replan : undefined };
}
