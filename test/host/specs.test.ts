import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { coupon, couponCode, couponTest, section } from "../support/specs.ts";
import { bash, begin, conduct, finish, openPicker, read, write } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

const TITLE = "R1: takes a share off";

test("two features, the second reversing the first, end with one requirement, its history and its passing test", async () => {
  const project = tempProject({
    "package.json": '{ "type": "module" }\n',
    "aidlc/config.yaml": "checks:\n  test: node --test\n",
  });
  const session = await startSession(project);

  /** Plays the model through a feature, with the person approving all that is asked. `delta` gets the stage. */
  const feature = (request, percent, delta) =>
    session.type(`/aidlc --scope poc ${request}`, async (model) => {
      let step = await begin(model);
      while (step.kind !== "done") {
        if (step.kind === "ask") {
          session.willPick("Approve");
          await openPicker(model, step);
          step = await conduct(model, "next");
          continue;
        }
        const files = { "src/coupon.js": couponCode(percent), "test/coupon.test.js": couponTest(TITLE, percent) };
        for (const [path, text] of step.stage === "code-generation" ? Object.entries(files) : []) {
          if (project.has(path)) await read(model, path);
          expect(await write(model, path, text)).toMatchObject({ isError: false });
        }
        step = await finish(model, step, step.stage === "requirements-analysis" ? await delta(model, step) : undefined);
      }
      return step;
    });

  const first = await feature("a coupon takes a tenth off", 10, () =>
    section("ADDED", "checkout", coupon(10, "Coupon discount (R1)")),
  );
  project.commit();
  const second = await feature("coupons give a fifth off", 20, async (model, stage) => {
    expect(stage.requirements).toEqual([expect.stringContaining("checkout/Coupon discount: A coupon SHALL take 10%")]);
    expect((await read(model, /\S+\.md(?=:)/.exec(stage.spec_note)[0])).text).toContain("100 becomes 90");
    return section("MODIFIED", "checkout", coupon(20, "Coupon discount (R1)"));
  });
  expect(session.questions.at(-1)).toMatch(/Modified: checkout\/Coupon discount\n {2}was: .*10%.*\n {2}now: .*20%/);

  await session.type("/aidlc spec check", async (model) => {
    expect((await bash(model, "aidlc spec check")).text).toMatch(
      /proven +checkout\/Coupon discount .*\n1 requirement: 1 proven/,
    );
    expect((await bash(model, "aidlc spec show 'Coupon discount'")).text).toContain("20% off");
    const history = (await bash(model, "aidlc spec log 'Coupon discount'")).text;
    expect(history).toMatch(
      new RegExp(`Modified.*\n +${second.intent}, approved by Test[^]*Added.*\n +${first.intent}, approved by`),
    );
  });
  expect(session.dialogs).toEqual([]);
});
