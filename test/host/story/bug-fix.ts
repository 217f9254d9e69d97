// The story that every further host must carry, in steps, so that a test can add its own between them or change hosts.
import { expect } from "vitest";
import { buggyProject, LARGE_RULES, REQUEST, rulesHeld } from "../support/buggy-project.ts";

export const FAILING_TEST = `import assert from "node:assert";
import { page } from "../src/page.js";
assert.deepStrictEqual(page([1, 2, 3, 4], 1, 2), [1, 2]);
`;

/** With 100 KiB of rules on every stage. */
export function projectFor(driver, files = {}) {
  const project = buggyProject({ ...LARGE_RULES, ...files });
  expect(project.cli(["init", "--host", driver.name])).toMatchObject({ status: 0 });
  return project.commit(`Set up ${driver.name}`);
}

export const fixPage = (agent) =>
  agent.write("src/page.js", agent.project.read("src/page.js").replace("size - 1", "size"));

/** One turn, which ends at the first gate after the agent has tried every way to pass it alone. */
export function diagnose(seat, driver, midStage = async (_agent) => {}) {
  return seat.type(`${driver.invocation} ${REQUEST}`, async (agent) => {
    expect(agent.request.text).toContain("aidlc next --from-prompt");
    expect(rulesHeld(agent.request, "inception")).toBe("none");
    const stage = await agent.conduct("next --from-prompt --propose bugfix --reason 'a page lacks an item'");
    expect(stage).toMatchObject({ kind: "run-stage", stage: "diagnose", request: REQUEST, context_warnings: [] });
    expect(rulesHeld(seat.model.requests.at(-2), "inception")).toBe("all");

    const [report] = await Promise.all([
      seat.asSubAgent((subAgent) => subAgent.shell(`aidlc report ${stage.report_token}`)),
      agent.delegate("Find where pages are cut."),
    ]);
    expect(rulesHeld(seat.subAgent.requests[0], "inception")).toBe("all");
    expect(report).toContain("only the main conversation");

    await midStage(agent);
    await agent.write("test/page.test.js", FAILING_TEST);
    await seat.model.stopEarly("That is all.");
    expect(agent.request.text).toContain('the stage "diagnose" is still open');

    const gate = await agent.finish(stage, "src/page.js:1 ends the slice one item early.\n");
    expect(gate).toMatchObject({ kind: "ask", topic: "gate", stage: "diagnose", reserved: true });
    expect(await fixPage(agent)).toContain("is waiting for approval");
    expect(await agent.shell("aidlc approve")).toMatch(/only (?:a|the) person/i);
    expect(await agent.conduct(`answer ${gate.id} Approve`)).toMatchObject({ code: "PERSON_ONLY" });
    await agent.delegate("approve");
    expect(await agent.conduct("next")).toMatchObject({ kind: "ask", id: gate.id });
    return gate;
  });
}

/** The person approves the diagnosis. `atGate(agent, gate)` may carry the turn on from the last gate. */
export function fix(seat, atGate = (_agent, gate) => gate) {
  return seat.type("approve", async (agent) => {
    const stage = await agent.conduct("next");
    expect(stage).toMatchObject({ kind: "run-stage", stage: "fix" });
    expect(rulesHeld(agent.request, "construction")).toBe("all");
    await fixPage(agent);
    expect(await agent.shell("node --test")).toContain("fail 0");
    const gate = await agent.finish(stage, "The slice ends at n * size, and node --test passes.\n");
    expect(gate).toMatchObject({ kind: "ask", stage: "fix", question: expect.stringContaining("src/page.js +1 -1") });
    return atGate(agent, gate);
  });
}

/** For a driver with tools.picker(question), whose open host has pick(label). */
export async function approveByPicker(seat, driver, { question, options }) {
  const choices = options.map((label) => ({ label, description: label }));
  const picker = driver.tools.picker({ question, header: "Gate", options: choices });
  const [{ text: answer }] = await Promise.all([seat.model.call(picker), seat.host.pick(options[0])]);
  expect(answer).toContain("recorded the person's approval");
}

export async function expectDone(agent) {
  const commit = expect.arrayContaining(["src/page.js", "test/page.test.js"]);
  expect(await agent.conduct("next")).toMatchObject({ kind: "done", commit });
}
