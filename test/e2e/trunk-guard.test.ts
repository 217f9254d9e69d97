import { expect, test } from "vitest";
import { Project, SPACE, scopeFile, stageFile, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

/** A project with a remote, whose session has written src/new.js in a stage that is still running. */
function working(branch?: string) {
  const project = tempProject({
    [`${SPACE}/stages/build.md`]: stageFile({ phase: "construction", outputs: ["b.md"], gate: true, edits_code: true }),
    [`${SPACE}/scopes/one.md`]: scopeFile(["build"]),
  });
  const remote = new Project();
  remote.git("init", "--bare", "--initial-branch=main");
  project.git("remote", "add", "origin", remote.root);
  project.git("push", "-u", "origin", "main");
  if (branch) project.git("checkout", "-b", branch);
  const session = Session.started(project);
  const stage = session.begin("one");
  project.write({ "src/new.js": "export const two = 2;\n" });
  const refused = (...lines: string[]) => lines.filter((line) => session.shell(line).denied);
  const passed = (...lines: string[]) => lines.filter((line) => !session.shell(line).denied);
  return { project, session, stage, refused, passed };
}

test("a branch's unapproved code reaches the trunk by no spelling, and by any once it is approved", () => {
  const { project, session, stage, refused, passed } = working("feat");
  session.finish(stage);
  const { denied } = session.shell("git add -A && git commit --no-verify -m x && git push origin HEAD:main");
  expect(denied).toMatch(/skip git's hooks.*src\/new\.js.*\n.*goes to the trunk.*\n.*\/aidlc allow/);
  expect(passed("git add src; git commit -anm x", "git add . && git commit -m x && gh pr merge")).toEqual([]);
  expect(
    refused("git push origin HEAD:main", "git add aidlc && git commit -n -m x", "git add . && git commit -m -n"),
  ).toEqual([]);

  project.commit();
  const toTrunk = [
    "git push origin +feat:refs/heads/main",
    "git checkout main && git merge --no-ff feat",
    "gh pr merge 7 -m",
  ];
  expect(passed(...toTrunk, "cd src && git -C .. push --no-verify origin feat")).toEqual([]);
  expect(
    refused("git push -u origin feat", "git push --all", "git push -n origin HEAD:main", "git merge main"),
  ).toEqual([]);
  expect(refused("echo git push origin HEAD:main")).toEqual([]);
  project.git("branch", "--set-upstream-to=origin/main");
  expect(passed("git push")).toEqual([]);

  // On another branch only the commits have the record, and a session with no intent is held too.
  project.git("checkout", "-b", "hotfix", "main");
  project.write({ "README.md": "Mended.\n" }).commit();
  expect(refused("git push --no-verify origin hotfix:main")).toEqual([]);
  project.git("checkout", "main");
  expect(Session.started(project, "other").shell("git merge feat").denied).toContain("src/new.js");
  expect(passed("git push origin feat:main", "git pull . feat", "git rebase feat")).toEqual([]);
  expect(refused("git merge hotfix")).toEqual([]);

  project.git("checkout", "feat");
  session.next();
  expect(session.approve().kind).toBe("done");
  expect(refused(...toTrunk)).toEqual([]);
  project.write({ "src/new.js": "export const two = 3;\n" });
  expect(session.shell("git commit -am x && git push origin HEAD:main").denied).toContain("aidlc approve");
});

test("on the trunk, parking hides no code, other work passes, and a person can allow one push", () => {
  const { project, session, refused, passed } = working();
  expect(refused("git push")).toEqual([]);
  expect(passed("git add -A && git commit -m x && git push")).toEqual([]);
  session.call("park");
  project.write({ "README.md": "Unrelated.\n" });
  expect(refused("git add README.md aidlc && git commit -m x && git push")).toEqual([]);
  project.commit();
  expect(passed("git push --all", "git push origin main", "git push")).toEqual([]);

  session.prompt("/aidlc allow");
  expect(passed("git push origin main", "git push", "git push")).toEqual(["git push"]);
  // What was allowed is the push of that code.
  session.prompt("/aidlc allow");
  project.write({ "src/new.js": "export const two = 3;\n" }).commit();
  expect(passed("git push")).toEqual([]);
});
