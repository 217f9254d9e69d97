// What the /aidlc skill tells a model to do. It knows only what its requests hold, so a cut directive fails a test.
import { join } from "node:path";
import { expect } from "vitest";

export const call = (model, name, input, saying?) => model.call({ name, input }, saying);

export const bash = (model, command) => call(model, "Bash", { command });

export async function aidlc(model, args) {
  const { text, isError } = await bash(model, `aidlc ${args}`);
  if (isError || !text.startsWith("{")) throw new Error(`\`aidlc ${args}\` gave the model no directive: ${text}`);
  return JSON.parse(text);
}

/** Runs a command, and follows rule parts, `wait` and open questions up to the first directive that needs more. */
export async function conduct(model, args) {
  const directive = await aidlc(model, args);
  if (directive.kind === "load-steering") return conduct(model, `continue ${directive.continue_token}`);
  if (directive.kind === "wait") return conduct(model, "next");
  if (directive.kind === "ask" && !directive.reserved) {
    return conduct(model, `answer ${directive.id} ${directive.options.find((option) => option !== "worktree")}`);
  }
  return directive;
}

export async function begin(model) {
  expect(model.request.text).toContain("aidlc next --from-prompt");
  return conduct(model, "next --from-prompt --propose bugfix --reason 'a page lacks an item'");
}

/** File tools take absolute paths, and the host tells the model where it is. */
function absolute(model, path) {
  const [, root] = /Primary working directory: (.+)/.exec(model.request.text);
  return join(root, path);
}

export const read = (model, path) => call(model, "Read", { file_path: absolute(model, path) });

export const write = (model, path, content) => call(model, "Write", { file_path: absolute(model, path), content });

export async function edit(model, path, old_string, new_string) {
  await read(model, path);
  return call(model, "Edit", { file_path: absolute(model, path), old_string, new_string });
}

/** Writes a stage's outputs and reports. */
export async function finish(model, stage, text = "The work is described here.\n") {
  for (const path of stage.outputs) expect(await write(model, path, text)).toMatchObject({ isError: false });
  return conduct(model, `report ${stage.report_token}`);
}

export const reachGate = async (model) => finish(model, await begin(model));

export function openPicker(model, { question, options }, extraInput = {}) {
  const choices = options.map((label) => ({ label, description: label }));
  const questions = [{ question, header: "Gate", multiSelect: false, options: choices }];
  return call(model, "AskUserQuestion", { questions, ...extraInput });
}

export const delegate = (model, prompt, subagent_type = "general-purpose") =>
  call(model, "Agent", { description: "Help", prompt, subagent_type, run_in_background: false });
