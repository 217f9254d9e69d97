// What rules and their checks add to the hooks of a session without an intent.
import { SPACE } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { hookCall, time, timeRow } from "./measure.ts";
import { SILENT } from "./scenes.ts";
import { scratchProject } from "./scratch.ts";

const section = (check, n) => `## Rule ${n}\n\n- Keep it pure.\n\n\`\`\`check\n${check}\n\`\`\`\n`;
const some = (count, checkOf) => Array.from({ length: count }, (_, n) => checkOf(n));

/** Twenty of them are about the file that is edited, which has 300 lines. */
const CHECKS = [
  ...some(10, (n) => `forbid: 'effect${n}\\('\nin: src/m${n}/**`),
  ...some(19, (n) => `forbid: 'banned${n}\\b'\nin: 'src/**/*.{js,ts}'`),
  ...some(8, (n) => `deny: tool${n} publish --force|-f`),
  ...some(5, (n) => `protect: src/generated${n}/**`),
  ...some(3, (n) => `in: db${n}/schema.sql\nalso: db${n}/migrations/**`),
  "deny: npm install|i|ci",
  "deny: git push --force|-f",
  "before: git commit\nrun: npm test",
  "require: '^(feat|fix): '\non: commit-message",
  "forbid_syntax: console.log($$$)\nin: 'src/m2/**'",
];
const SOURCE = `console.info(log);\n${some(299, (n) => `export const value${n} = ${n};\n`).join("")}`;

export default function* rules() {
  const plain = Session.started(scratchProject());
  const write = { tool_name: "Write", tool_input: { file_path: plain.project.path("a.js"), content: "" } };
  yield timeRow("Default rules, before an edit", time(hookCall(plain, "PreToolUse", write, SILENT)), 1.5);
  yield timeRow("Default rules, after an edit", time(hookCall(plain, "PostToolUse", write, SILENT)), 1.5);

  const push = { tool_name: "Bash", tool_input: { command: "git push origin HEAD:main" } };
  yield timeRow("Default rules, before a push to the trunk", time(hookCall(plain, "PreToolUse", push, SILENT)), 1.7);

  const project = scratchProject({
    [`${SPACE}/memory/project.md`]: CHECKS.map(section).join("\n"),
    ...Object.fromEntries(["src/m1/a.js", "src/m2/a.js", "docs/a.md"].map((path) => [path, SOURCE])),
  });
  const session = Session.started(project);
  const shell = (command) => ({ tool_name: "Bash", tool_input: { command } });
  const edit = (path, new_string) => ({
    tool_name: "Edit",
    tool_input: { file_path: project.path(path), old_string: "= 150;", new_string },
  });
  const row = (what, budget, event, fields, prints = SILENT, prepare = () => {}) => {
    const call = () => {
      prepare();
      return hookCall(session, event, fields, prints);
    };
    return timeRow(`${CHECKS.length} checks, ${what}`, time(call), budget);
  };
  const before = (what, budget, fields, prints?) => {
    // The first call of a context is reminded of its rules.
    session.hook("PreToolUse", fields);
    return row(`before ${what}`, budget, "PreToolUse", fields, prints);
  };

  yield row("session start", 2.5, "SessionStart", { source: "startup" }, /Rule 49/);
  yield row("the end of a turn that changed nothing", 1.5, "Stop", {}, SILENT, () => void session.prompt("Go on."));
  yield before("a command that only reads", 1.5, shell("grep -rn export src | head"));
  yield before("a command that no check names", 1.7, shell("npm test"));
  yield before("a command that has to be parsed", 1.7, shell("cd src && tool1 publish --dry-run 2>&1 | tail"));
  yield before("a command that writes under 20 checks", 1.7, shell("echo 'pure();' >> src/m1/a.js"));
  yield before("a push", 1.7, shell("git push origin work"));
  yield before("a command that is refused", undefined, shell("npm install left-pad"), /may not be run/);
  yield row("after a command", 1.5, "PostToolUse", shell("npm test"));
  yield before("an edit that no rule is about", 1.5, edit("docs/a.md", "= 0;"));
  yield before("an edit that keeps its 20 checks", 2.5, edit("src/m1/a.js", "= 0;"));
  yield before("an edit that is parsed for a syntax check", 3, edit("src/m2/a.js", "= 0;"));
  yield before("an edit that is refused", undefined, edit("src/m1/a.js", "= effect1();"), /effect1/);
  yield row("after an edit", 1.5, "PostToolUse", edit("src/m1/a.js", "= 0;"));

  const endTurn = () => void session.hook("Stop");
  const startTurn = () => {
    endTurn();
    session.prompt("Go on.");
  };
  yield row(
    "a message, which notes what is uncommitted",
    2.5,
    "UserPromptSubmit",
    { prompt: "Go on." },
    SILENT,
    endTurn,
  );
  yield row("before a turn's first command", 1.7, "PreToolUse", shell("npm test"), SILENT, startTurn);
  yield row("before a turn's first edit", 2.5, "PreToolUse", edit("src/m1/a.js", "= 0;"), SILENT, startTurn);
  let turns = 0;
  yield row("the end of a turn in which a script wrote", undefined, "Stop", {}, SILENT, () => {
    session.hook("PreToolUse", shell("node script.js"));
    project.write({ "src/m1/b.js": `export const turn = ${++turns};\n` });
    session.hook("PostToolUse", shell("node script.js"));
  });
}
