import { usageError } from "../../core/errors.ts";
import { requireRoot } from "../../core/files/root.ts";
import type { Message } from "../../core/model/directives.ts";
import type { ConductorVerb } from "../../core/model/verbs.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import { conduct, type Order } from "../conductor/conduct.ts";
import type { ConductorCommand, Invocation } from "./command.ts";
import { textFromArgument, textFromPrompt } from "./free-text.ts";
import { NEXT_FLAGS, NEXT_USAGE, nextOrder } from "./next-order.ts";

const ordering =
  (orderOf: (invocation: Invocation, root: string) => Order | Promise<Order | Message>): ConductorCommand["direct"] =>
  async (invocation) => {
    const root = requireRoot(invocation.cwd);
    const order = await orderOf(invocation, root);
    return "verb" in order ? conduct({ root, cwd: invocation.cwd, sessionId: callingSession() }, order) : order;
  };

function reviseOrder({ words, text, has }: Invocation, root: string): Order {
  const direct = "aidlc revise --note '<what the person wants changed>'";
  const { text: note } = has("from-prompt")
    ? textFromPrompt(root, callingSession(), direct)
    : textFromArgument(text("note") ?? words.join(" "));
  if (!note) throw usageError("The note is missing.", `Usage: ${direct}`);
  return { verb: "revise", note, stage: text("stage"), intent: text("intent") };
}

function reportOrder({ words: [token = ""], text, has }: Invocation): Order {
  const waive = has("waive") ? textFromArgument(text("waive") ?? "").text : undefined;
  if (waive === "") throw usageError("A waiver needs a reason.", `Usage: aidlc report ${token} --waive '<reason>'`);
  return { verb: "report", token, waive, afresh: has("rerun") };
}

const onStanding = (verb: "park" | "abandon" | "restore", summary: string): ConductorCommand => ({
  usage: "[--intent ID]",
  summary,
  flags: { intent: "text" },
  direct: ordering(({ text }) => ({ verb, intent: text("intent") })),
});

export const CONDUCTOR_COMMANDS: Record<ConductorVerb, ConductorCommand> = {
  next: {
    usage: NEXT_USAGE,
    summary: "Start work on a request or, without one, give the current step",
    flags: NEXT_FLAGS,
    words: [0, Number.POSITIVE_INFINITY],
    direct: ordering(nextOrder),
  },
  continue: {
    usage: "<token>",
    summary: "Give the next part of the rules, then the stage",
    words: [1, 1],
    direct: ordering(({ words: [token = ""] }) => ({ verb: "continue", token })),
  },
  report: {
    usage: '<token> [--rerun] [--waive "<reason>"]',
    summary: "Check the stage's work and move on",
    flags: { rerun: "switch", waive: "text" },
    words: [1, 1],
    direct: ordering(reportOrder),
  },
  answer: {
    usage: "<id> <option>",
    summary: "Answer a question that is not reserved for a person",
    words: [2, Number.POSITIVE_INFINITY],
    direct: ordering(({ words: [id = "", ...option] }) => ({ verb: "answer", id, option: option.join(" ") })),
  },
  revise: {
    usage: '(--note "<text>" | --note - | --from-prompt) [--stage S] [--intent ID]',
    summary: "Reopen the work with the person's wishes",
    flags: { note: "text", stage: "text", intent: "text", "from-prompt": "switch" },
    words: [0, 1],
    direct: ordering(reviseOrder),
  },
  park: onStanding("park", "Set the work aside"),
  abandon: onStanding("abandon", "Give the work up"),
  restore: onStanding("restore", "Bring parked or abandoned work back"),
};
