import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { AIDLC, CLEAN_ENV, Project, SPACE, TWO_STAGES, tempFolder, tempProject } from "../support/project.ts";
import { rulesIn } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

async function connect(project, capabilities = {}, cwd = project.root) {
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const [forms, replies] = [[], []];
  if (capabilities.elicitation) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      forms.push(params);
      return replies.shift()?.() ?? { action: "cancel" };
    });
  }
  if (capabilities.roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(project.root).href }] }));
  const env = { ...CLEAN_ENV, HOME: tempFolder() };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [AIDLC, "mcp"], cwd, env }));
  onTestFinished(() => client.close());

  const call = async (name, given = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given });
    const printed = JSON.parse(content[0].text);
    expect(isError).toBe(printed.kind === "error");
    return printed;
  };
  const follow = async (name, given?, steering = []) => {
    const directive = await call(name, given);
    if (directive.kind !== "load-steering") return { ...directive, steering };
    return follow("continue", { token: directive.continue_token }, [...steering, directive]);
  };
  const finish = ({ outputs, report_token }) => {
    project.write(Object.fromEntries(outputs.map((path) => [path, "The work is described here.\n"])));
    return follow("report", { token: report_token });
  };
  return { client, forms, replies, call, follow, finish };
}

/** A repository, so that the search for a workspace ends there. */
function elsewhere() {
  const project = new Project();
  project.git("init");
  return project.root;
}

const choosing = (decision, note?) => () => ({ action: "accept", content: { decision, ...(note && { note }) } });

test("a client gets the rules whole and can search, but no tool approves, even where config lets an agent relay", async () => {
  const rules = `# Rules\n\n${'Quote "names", and 日本語も残す.\n'.repeat(1500)}`;
  const project = tempProject({
    ...TWO_STAGES,
    "aidlc/config.yaml": "relayed_approvals: true\n",
    [`${SPACE}/memory/team.md`]: rules,
    [`${SPACE}/knowledge/aidlc-shared/refunds.md`]: "# Refunds\n\nA refund takes five days.\n",
    "docs/adr/0001-postgres.md":
      "# 1. Store orders in Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Postgres.\n",
  });
  const { client, call, follow, finish } = await connect(project, { roots: {} }, elsewhere());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "next continue report answer revise park abandon restore status adr_find knowledge_search",
  );
  expect(JSON.stringify(tools).length + client.getInstructions().length).toBeLessThan(6000);
  expect((await call("adr_find", { query: "--postgres" })).adrs).toMatchObject([{ path: "docs/adr/0001-postgres.md" }]);
  expect((await call("knowledge_search", { query: "refund", limit: 1 })).results).toMatchObject([
    { heading: "Refunds" },
  ]);
  expect(await call("continue", { token: "--help" })).toMatchObject({ code: "BAD_TOKEN" });
  expect(await call("next", { request: "x".repeat(300_000) })).toMatchObject({ code: "TOO_LARGE" });
  expect(await client.callTool({ name: "report", arguments: { tokne: "x" } })).toMatchObject({ isError: true });

  const request = "--scope `x` $(y) 'z'";
  const scope = await call("next", { request, propose: "change", scope: "", skip: [], resend: false });
  const sketch = await follow("answer", { id: scope.id, option: "two" });
  expect(sketch).toMatchObject({ kind: "run-stage", stage: "sketch", request });
  expect(rulesIn(sketch.steering)[`${SPACE}/memory/team.md`]).toBe(rules);
  const gate = await finish(sketch);
  expect(await call("answer", { id: gate.id, option: "Approve" })).toMatchObject({ code: "PERSON_ONLY" });
  expect((await call("status")).state).toBe("waiting");
  atTerminal(project, ["approve"], "y\n");
  const build = await follow("next");
  expect(build).toMatchObject({ kind: "run-stage", stage: "build" });

  // Keeping stale work puts its approvals back, so it is a person's choice, though it is the question's second option.
  await finish(build);
  project.write({ [sketch.outputs[0]]: "Another sketch.\n" });
  await call("next");
  atTerminal(project, ["approve"], "y\n");
  const stale = await call("next");
  expect(stale.topic).toBe("stale");
  for (const option of [stale.options[1], ` ${stale.options[1]} `])
    expect(await call("answer", { id: stale.id, option })).toMatchObject({ code: "PERSON_ONLY" });
  // Although the config allows relaying, what a tool may answer is logged as the agent's own word.
  await call("answer", { id: stale.id, option: stale.options[0] });
  const settled = project.events(sketch.intent).findLast(({ type }) => type === "ProposalSettled");
  expect(settled.verdict).toEqual({ via: "agent", by: null });
});

test("with elicitation the gate asks the person, and only their plain choice approves", async () => {
  const project = tempProject(TWO_STAGES);
  const { forms, replies, call, follow, finish } = await connect(project, { elicitation: {} });
  const sketch = await follow("next", { request: "make it work", scope: "two" });
  const gate = await finish(sketch);
  expect(forms).toMatchObject([
    { message: gate.question, requestedSchema: { properties: { decision: { enum: gate.options } } } },
  ]);

  for (const reply of [
    () => ({ action: "decline" }),
    () => ({ action: "accept", content: {} }),
    choosing("Request changes"),
  ]) {
    replies.push(reply);
    expect(await call("next")).toMatchObject({ id: gate.id, reserved: true });
  }
  replies.push(choosing("Approve", "but add a diagram"));
  const again = await follow("next");
  expect(again).toMatchObject({
    kind: "run-stage",
    stage: "sketch",
    revision: expect.stringContaining("add a diagram"),
  });

  replies.push(choosing("Approve"), choosing("Approve"));
  const build = await finish(again);
  expect(build).toMatchObject({ kind: "run-stage", stage: "build" });
  expect(await finish(build)).toMatchObject({ kind: "done" });
  const approvals = project
    .events(sketch.intent)
    .filter((event) => JSON.stringify(event).includes('"via":"elicitation"'));
  expect(approvals.map(({ stage }) => stage)).toEqual(["sketch", "build"]);
});

test("outside a project the server answers with the fix, and it ends with its input", async () => {
  const project = tempProject();
  const { call } = await connect(project, {}, elsewhere());
  expect(await call("next")).toMatchObject({ code: "NOT_INITIALIZED" });
  expect(project.cli(["mcp"])).toMatchObject({ status: 0, stdout: "" });
});
