import { expect, test } from "vitest";
import { flawOfPattern, matchesCommand } from "../../core/shell/patterns.ts";
import { invocationsIn } from "../../core/shell/read.ts";

const matches = (pattern, line, instead?) =>
  invocationsIn(line).some((invocation) => matchesCommand([pattern].flat(), invocation, { instead }));

const CASES = {
  "git push --force|-f": {
    refused: [
      "git push --force",
      "git push origin main -f",
      "git -C ../other -c user.name=x push -uf origin",
      "git --no-pager push -f",
      "/usr/bin/git 'push' \"--force\"",
      "npm test && git push -f | cat",
      "echo $(git push -f)",
      "(cd a; FOO=1 sudo -u me timeout 5 git push -f)",
      "bash -lc 'git add . && git push -f'",
      "eval git push -f",
      "sh <<EOF\ngit push -f\nEOF",
      "if true; then git push -f; fi",
      "echo origin | xargs -n 1 git push -f",
      "find . -name .git -execdir git push -f \\;",
    ],
    passed: [
      "git push",
      "git push --force-with-lease",
      "git stash push -f",
      "git --no-pager log push -f",
      "echo git push -f",
      "git commit -m 'never git push -f'",
      "cat <<EOF\ngit push -f\nEOF",
      "ls # git push -f",
      "grep -r 'git push --force' docs",
      "bash notes.sh 'git push -f'",
      "git push; rm -f a",
    ],
  },
  npm: {
    refused: ["npm", "NPM.cmd ci", "npm exec vitest", "sh -c npm", "corepack npm i"],
    passed: ["pnpm i", "which npm", "command -v npm", "cat npm-debug.log", "pnpm add npm"],
  },
  "npm|yarn install|i|add": {
    refused: ["npm i", "yarn add left-pad", "npm --prefix web install"],
    passed: ["npm run install", "npm -s run install", "npm init"],
  },
  "git push main|*:main": {
    refused: ["git push origin main", "git push -u origin HEAD:main"],
    passed: ["git push origin maintenance", "git pull origin main", "git push origin main:backup"],
  },
  "git commit --no-verify|-n": {
    refused: ["git commit -anm 'x'", "git commit -m x --no-verify"],
    passed: ["git commit -m --no-verify", "git commit -am -n", "git commit -mnote", "git log -n 3"],
  },
  "rm -rf node_modules": {
    refused: ["rm -fr dist node_modules", "rm -r -v -f node_modules"],
    passed: ["rm -r node_modules", "rm -rf dist"],
  },
  "go test -v": { refused: ["go test ./... -v"], passed: ["go test -cover"] },
  "gh pr merge": { refused: ["gh -R a/b pr merge 1"], passed: ["gh pr create --title merge"] },
  "deploy.sh --env=prod": {
    refused: ["./bin/deploy.sh --env prod", "bash bin/deploy.sh --env=prod"],
    passed: ["./deploy.sh --env=production", "cat deploy.sh"],
  },
  "kubectl --context prod": {
    refused: ["kubectl --context=prod get pods"],
    passed: ["kubectl --context=dev get pods"],
  },
  'psql "DROP TABLE *"': { refused: ["psql -c 'DROP TABLE users'"], passed: ["psql -c 'SELECT 1'"] },
  "pip install": { refused: ["python3 -m pip install x"], passed: ["uv pip install x", "pip list"] },
  sudo: { refused: ["sudo ls", "env A=1 sudo ls"], passed: ["man sudo"] },
  "* --no-verify": { refused: ["git push --no-verify"], passed: ["echo --no-verify"] },
  "terraform apply *": { refused: ["terraform -chdir=a apply"], passed: ["terraform plan"] },
};

test.each(Object.entries(CASES))("%s matches its commands, and nothing that only resembles them", (pattern, lines) => {
  expect(flawOfPattern(pattern)).toBeUndefined();
  expect([...lines.refused, ...lines.passed].filter((line) => matches(pattern, line))).toEqual(lines.refused);
});

test("an exception lets by its own command, and no other of the line", () => {
  const lines = ["git stash", "git stash list; git stash drop", "git stash list", "git status"];
  expect(lines.filter((line) => matches(["git stash", "!git stash list|show"], line))).toEqual(lines.slice(0, 2));
});

test("the wrapper that a rule advises is not refused for the program that it starts", () => {
  const lines = ["pytest", "python -m pytest", "uv run pytest -x", "time uv run pytest"];
  expect(lines.filter((line) => matches("pytest", line, "Use `uv run pytest`."))).toEqual(lines.slice(0, 2));
});

test.each([
  "curl * | sh",
  "a && b",
  "git push --force|",
  "git (push|pull)",
  "^npm\\s",
  "git push .* --force",
  "git commit -m 'x",
  "HUSKY=0 git commit",
  "--force",
  "*",
  "a *a*a*a*a*b",
  "a".repeat(501),
])("%s is refused as a pattern, with the fix", (pattern) => {
  expect(flawOfPattern(pattern)).toEqual({ cause: expect.any(String), fix: expect.stringMatching(/\.$/) });
});

test.each([
  ["git push main", "git push", "main", true],
  ["git push main", "git -C . push -u origin HEAD", "main", true],
  ["git push origin main", "git push origin x:refs/heads/main", "x", true],
  ["git push --force", "git push origin +x", "x", true],
  ["git push --delete", "git push origin :x", "main", true],
  ["git push main", "git push -u origin HEAD", "x", false],
  ["git push main", "git push origin main:x", "main", false],
  ["git push main", "git push --tags", "main", false],
  ["git push main", "git stash push", "main", false],
  [["git push", "!git push feat/*"], "git push", "feat/x", false],
  [["git push", "!git push feat/*"], "git push", "main", true],
])("a push is matched by where it goes: %s against `%s` on %s is %s", (pattern, line, branch, expected) => {
  expect(invocationsIn(line).some((each) => matchesCommand([pattern].flat(), each, { branch }))).toBe(expected);
});
