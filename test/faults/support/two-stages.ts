// From `aidlc init` to `done`, with hooks, two gates and a check that the person has to trust.
import { expect } from "vitest";
import { checkRule, PROJECT_RULES } from "../../support/checks.ts";
import { SPACE, TWO_STAGES } from "../../support/project.ts";
import { Story } from "./story.ts";

export const REQUEST = "make it work";

const FILES = {
  ...TWO_STAGES,
  "aidlc/config.yaml": "guard: deny\n",
  [`${SPACE}/memory/team.md`]: "# Team\n\nName things well.\n",
  [`${SPACE}/memory/phases/construction.md`]: checkRule("The code has a two", "run: grep -q two src/app.js"),
  [PROJECT_RULES]: "# Project\n\nKeep it small.\n",
  [`${SPACE}/knowledge/aidlc-shared/terms.md`]: "# Terms\n\nA page holds two items.\n",
  "docs/adr/0001-use-pages.md": "# 1. Use pages\n\n## Status\n\nAccepted\n\n## Decision\n\nLists come in pages.\n",
  "src/app.js": "export const one = 1;\n",
};

export class TwoStages extends Story {
  readonly milestones = ["idle", "scope", "sketch", "gate sketch", "build", "trust", "gate build", "done"];
  protected readonly notTheIntents = ["src/draft.js"];

  /** The question of trust belongs to a report, which may have to be made again. */
  repeatable(milestone) {
    return milestone === "trust" ? ["build", "trust"] : [milestone];
  }

  /** Once it is answered, that report needs none. */
  following(milestone) {
    const isTrusted = this.known.answered.some((id) => id.startsWith("trust"));
    return milestone === "build" && isTrusted ? ["trust", "gate build"] : super.following(milestone);
  }

  act(directive) {
    const { session } = this;
    if (directive.kind === "print") {
      session.prompt(`/aidlc ${REQUEST}`);
      return session.next("--from-prompt", "--propose", "classic");
    }
    if (directive.topic === "scope") return session.follow(session.call("answer", directive.id, "two"));
    if (directive.stage === "build" && directive.kind === "run-stage")
      this.write({ "src/app.js": "export const two = 2;\n" });
    if (directive.kind === "run-stage") return session.finish(directive);
    this.known.answered.push(directive.id);
    if (directive.topic === "trust") session.pick(directive, "Approve");
    else session.prompt("approve");
    return session.next();
  }

  /** Work that was there before gives the intent a baseline. */
  begin() {
    this.commit("Start").write({ "src/draft.js": "// Not yet.\n" });
  }

  protected tell() {
    const { session } = this;
    this.git("init", "--initial-branch=main", "--template=");
    this.write(FILES);
    this.known.reached = "idle";
    this.isRecording = true;
    expect(this.cli(["init"]).status).toBe(0);
    this.begin();
    session.hook("SessionStart", { source: "startup" });
    const scope = this.arrive(this.act({ kind: "print" }), "scope");
    const sketch = this.arrive(this.act(scope), "sketch");
    expect(session.edit("src/app.js").denied).toBeDefined();
    expect(session.dispatch("Look around").input.prompt).toContain("Name things well.");
    const gate = this.arrive(this.act(sketch), "gate sketch");
    this.commit("Sketch");
    const build = this.arrive(this.act(gate), "build");
    session.hook("PostToolUseFailure", {
      tool_name: "Bash",
      tool_input: { command: "npm test" },
      error: "Exit code 1",
    });
    session.hook("PostToolUse", { tool_name: "Write", tool_input: { file_path: this.path("src/app.js") } });
    const trust = this.arrive(this.act(build), "trust");
    this.arrive(this.act(trust), "gate build");
    session.hook("SessionStart", { source: "compact" });
    session.hook("Stop");
    this.arrive(this.act(session.next()), "done");
    session.hook("SessionEnd", { reason: "other" });
  }
}
