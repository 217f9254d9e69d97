import { usageError, WorkflowError } from "../../../../core/errors.ts";
import { maskText } from "../../../../core/files/mask.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { oneLine } from "../../../../core/text/phrases.ts";
import { addRule, layerToEdit } from "../../../../memory/rules/append.ts";
import { callingSession } from "../../../../protocols/hosts/index.ts";
import { spaceNamed } from "../../../records/spaces.ts";
import type { Invocation, Report } from "../../command.ts";
import { textFromArgument, textFromPrompt } from "../../free-text.ts";

const DIRECTLY = "aidlc rules add '<the rule>'";

export function add({ cwd, words, text, has }: Invocation): Report {
  const root = requireRoot(cwd);
  if (has("from-prompt") && words.length > 0) {
    throw usageError("aidlc rules add takes a text or --from-prompt, not both.", `Run: ${DIRECTLY}`);
  }
  const given = has("from-prompt")
    ? textFromPrompt(root, callingSession(), DIRECTLY)
    : textFromArgument(words.join(" "));
  const rule = maskText(has("from-prompt") ? given.text.replace(/^remember(?:\s*[:：,]\s*|\s+|$)/i, "") : given.text);
  if (!/[\p{L}\p{N}]/u.test(rule)) {
    throw new WorkflowError({ code: "NO_TEXT", message: "There is no rule to add.", fix: `Run: ${DIRECTLY}` });
  }

  const space = spaceNamed(root, text("space") ?? given.flags?.space);
  const layer = layerToEdit(root, space, text("layer"));
  const added = addRule(root, layer, rule, text("section"));
  return {
    json: { added, layer: layer.name, path: layer.path, rule },
    text: added
      ? `Added to ${layer.path}: ${oneLine(rule)}\nIt binds from now on. Commit the file to share it.`
      : `${layer.path} has this rule already. Nothing was added.`,
  };
}
