// The support code itself: every test that expects a silent hook relies on it to tell silence from a crash.
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { expectingHookCrash, failOnHookCrashBelow } from "../support/hook-crashes.ts";
import { AIDLC, CLEAN_ENV, Project, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

test("a hook that crashes fails the call that ran it, unless the test expects that very crash", () => {
  const session = Session.started(tempProject());
  const crash = () => session.hook("Stop", { session_id: 7 });
  expect(crash).toThrow("A hook crashed on an unreadable event");
  expect(session.hook("Stop").stdout).toBe("");
  expect(expectingHookCrash(/./, crash).stdout).toBe("");
  expect(() => expectingHookCrash(/another reason/, crash)).toThrow("Expected a hook to crash");
  expect(() => expectingHookCrash(/./, () => session.hook("Stop"))).toThrow("Expected a hook to crash");
});

test("a crash of a hook that a host ran is found when the test's folders are removed", () => {
  const { root } = new Project(new Project().path("work/shop")).write({ "aidlc/spaces/default/a.md": "" });
  spawnSync(process.execPath, [AIDLC, "hook"], { cwd: root, env: CLEAN_ENV, input: "not JSON" });
  expect(() => failOnHookCrashBelow(dirname(dirname(root)))).toThrow("A hook crashed");
});
