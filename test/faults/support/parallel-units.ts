// Two units go out in worktrees. One is merged with an edit that the person made meanwhile, and the other conflicts.
import { expect } from "vitest";
import { tempProject } from "../../support/project.ts";
import { cutIntoUnits, LARGE_WORK } from "../../support/units.ts";
import { Story } from "./story.ts";

const WORK = {
  cart: { "src/app.js": "// cart\n", "src/cart/total.js": "// total\n" },
  search: { "src/app.js": "// search\n", "src/search.js": "// search\n" },
};

export class ParallelUnits extends Story {
  readonly milestones = ["unit-gates", "cart out", "search out", "gate build", "done"];

  milestoneOf(directive) {
    if (directive.kind === "invoke-swarm") return `${directive.units[0].unit} out`;
    const isSetback = directive.code === "MERGE_CONFLICT" || directive.topic === "unit-failed";
    return isSetback ? "search out" : super.milestoneOf(directive);
  }

  act(directive) {
    const { session } = this;
    if (directive.kind === "invoke-swarm") {
      this.build(directive.units[0]);
      return session.follow(session.call("report", directive.units[0].report_token));
    }
    if (directive.topic === "unit-failed") return session.follow(session.call("answer", directive.id, "retry"));
    if (directive.code === "MERGE_CONFLICT") {
      this.resolveIn(/Its code is in (\S+):/.exec(directive.fix)[1]);
      return session.follow(session.call("report", /`aidlc report (\S+)`/.exec(directive.fix)[1]));
    }
    expect(directive).toMatchObject({ kind: "ask", reserved: true });
    this.known.answered.push(directive.id);
    session.pick(directive, directive.topic === "gate" ? "Approve" : "One gate for all");
    return session.next();
  }

  /** No work is done twice, so what a fault loses is missing at the end. */
  private once(name, work) {
    if (!this.known.written.includes(name)) work();
    this.known.written.push(name);
  }

  private build({ unit, worktree, outputs }) {
    this.once(unit, () => {
      for (const [path, text] of Object.entries(WORK[unit])) this.write({ [`${worktree}/${path}`]: text });
      this.write({ [outputs[0]]: "Built.\n" });
      if (unit !== "cart") return;
      this.remove(`${worktree}/src/old/unused.js`);
      this.write({ "src/notes.js": "// By hand.\n" });
    });
  }

  private resolveIn(worktree) {
    const path = `${worktree}/src/app.js`;
    if (this.read(path).includes("<<<<<<<")) this.once("resolution", () => this.write({ [path]: "// both\n" }));
  }

  protected tell() {
    const { session } = this;
    tempProject({ ...LARGE_WORK, "src/old/unused.js": "// unused\n", "aidlc/config.yaml": "checks: {}\n" }, this.root);
    this.git("switch", "-c", "work");
    session.hook("SessionStart", { source: "startup" });
    const slice = cutIntoUnits(session, "large");
    this.write({ "src/catalog.js": "// catalog\n" });
    session.finish(slice);
    const choice = session.approve();
    this.commit("Slice");
    this.known.answered = this.events(slice.intent).flatMap(({ type, id }) => (type === "GateApproved" ? id : []));

    this.isRecording = true;
    const both = this.arrive(this.act(this.arrive(choice, "unit-gates")), "cart out");
    expect(both.units).toHaveLength(2);
    const rest = this.act(both);
    // So that mishaps also meet work that is not reported yet, and a merge that is half done.
    this.build(rest.units[0]);
    const conflict = this.arrive(this.act(this.arrive(rest, "search out")), "search out", "the conflict");
    expect(conflict.code).toBe("MERGE_CONFLICT");
    this.arrive(this.act(this.arrive(this.act(conflict), "gate build")), "done");
  }
}
