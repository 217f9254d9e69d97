// What a workflow makes the main conversation read. The benchmark prints these rows, and a test holds them.
import { readdirSync } from "node:fs";
import { diagnosis, FIXED_SOURCE, REQUEST, SOURCE_FILE, sampleCode } from "../../engine/demo/sample.ts";
import { AGENTS_DIR, SKILL_FILE } from "../../protocols/hosts/claude-code/names.ts";
import type { Project } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atMost, type Row } from "./rows.ts";

const SOURCES = ["skill", "list of agents", "hook text", "directives", "stage files", "personas"] as const;

interface Reading {
  source: (typeof SOURCES)[number];
  bytes: number;
}

/** Fires the hooks round every call, as the host does, and notes each text that reaches the model. */
class CountedSession extends Session {
  readonly readings: Reading[] = [];

  count(source: Reading["source"], text = "") {
    this.readings.push({ source, bytes: Buffer.byteLength(text) });
  }

  override hook(event, fields = {}, env = {}) {
    const reply = super.hook(event, fields, env);
    for (const text of [reply.context, reply.denied, reply.pushed]) this.count("hook text", text);
    return reply;
  }

  override call(...args) {
    return this.useTool("Bash", { command: `aidlc ${args.join(" ")}` }, () => {
      const directive = super.call(...args);
      this.count("directives", this.printed.at(-1));
      return directive;
    });
  }

  open(source: Reading["source"], path) {
    this.count(source, this.project.read(path));
    this.hook("PostToolUse", { tool_name: "Read", tool_input: { file_path: this.project.path(path) } });
  }

  save(path, content) {
    const input = { file_path: this.project.path(path), content };
    this.useTool("Write", input, () => this.project.write({ [path]: content }));
  }

  useTool(tool_name, tool_input, action) {
    const { denied } = this.beforeTool(tool_name, tool_input);
    if (denied) throw new Error(`A hook refused ${tool_name}: ${denied}`);
    const result = action();
    this.hook("PostToolUse", { tool_name, tool_input });
    return result;
  }
}

/** The demo's bug under the default rules, from `/aidlc` to `done`, with nothing refused or revised. */
function fixBug(project: Project, scope: string) {
  const session = new CountedSession(project);
  if (scope === "review") project.write({ [SOURCE_FILE]: FIXED_SOURCE });
  session.hook("SessionStart", { source: "startup" });
  session.prompt(`/aidlc ${REQUEST}`);
  session.count("skill", project.read(SKILL_FILE).replace("$ARGUMENTS", REQUEST));

  for (const agent of readdirSync(project.path(AGENTS_DIR))) {
    session.count("list of agents", /^name: .*\ndescription: .*/m.exec(project.read(`${AGENTS_DIR}/${agent}`))[0]);
  }

  let beforeFirstStage: Reading[];
  let reportToken: string;
  let directive = session.call("next", "--from-prompt", "--propose", scope, "--reason", "'a page lacks its last item'");
  while (directive.kind !== "done") {
    if (session.printed.length > 300) throw new Error("The workflow does not end.");
    if (directive.kind === "load-steering") directive = session.call("continue", directive.continue_token);
    else if (directive.kind === "wait") directive = session.call("report", reportToken);
    else if (directive.kind === "ask" && !directive.reserved) directive = session.call("answer", directive.id, scope);
    else if (directive.kind === "ask") {
      session.pick(directive, directive.options[0]);
      directive = session.call("next");
    } else if (directive.kind === "run-stage" || directive.kind === "review") {
      if (directive.kind === "run-stage") {
        session.open("stage files", directive.stage_file);
        session.open("personas", directive.inline_context_paths[0]);
      }
      beforeFirstStage ??= [...session.readings];
      if (directive.phase === "construction" && directive.edits_code) session.save(SOURCE_FILE, FIXED_SOURCE);
      for (const path of directive.outputs)
        session.save(path, directive.stage === "diagnose" ? diagnosis("1 fails") : "The work is described here.\n");
      reportToken = directive.report_token;
      directive = session.call("report", reportToken);
    } else throw new Error(`The workflow went wrong: ${JSON.stringify(directive)}`);
  }
  session.hook("Stop");

  const directives = session.printed.map((line) => JSON.parse(line));
  const tokens = directives.flatMap((each) => each.continue_token ?? each.report_token ?? []);
  const questions = directives.filter(({ kind, topic }) => kind === "ask" && topic !== "trust");
  return { beforeFirstStage, whole: session.readings, tokens, questions };
}

const total = (readings: Reading[]) => readings.reduce((sum, { bytes }) => sum + bytes, 0);
const inKilobytes = (bytes) => `${Number((bytes / 1000).toFixed(1))} KB`;

/** `project` is an empty folder. */
export function byteRows(project: Project): Row[] {
  project.git("init", "--initial-branch=main");
  project.json("init");
  // With no exclude option, git lists the ignored files too.
  const added = project.git("ls-files", "--others").split("\n");
  const { beforeFirstStage, whole, tokens } = fixBug(project.write(sampleCode()).commit(), "bugfix");

  return [
    atMost("Read before the first stage starts", total(beforeFirstStage), 10_000, inKilobytes),
    atMost("Read in a whole bug fix", total(whole), 16_000, inKilobytes),
    ...SOURCES.map((source) => ({
      what: `  ${source}`,
      measured: inKilobytes(total(whole.filter((reading) => reading.source === source))),
    })),
    atMost("Longest token, in characters", Math.max(...tokens.map((token) => token.length)), 64),
    atMost("Files that init adds", added.length, 30),
  ];
}

/** What a scope makes the model read when no stage is skipped and no review finds anything. `project` is an empty folder. */
export function bytesOfScope(project: Project, scope: string) {
  project.git("init", "--initial-branch=main");
  project.json("init");
  // With nothing to deploy, the small scopes would leave stages out.
  project.write({ ...sampleCode(), Dockerfile: "FROM node\n" }).commit();
  const { beforeFirstStage, whole, questions } = fixBug(project, scope);
  return { first: total(beforeFirstStage), whole: total(whole), questions: questions.length };
}

export function changeRows(project: Project): Row[] {
  const { whole, questions } = bytesOfScope(project, "change");
  return [
    atMost("Read in a whole change", whole, 12_000, inKilobytes),
    atMost("Questions to the person in a change, besides the first trust", questions, 1),
  ];
}

export function lifecycleRows(project: Project): Row[] {
  const { first, whole } = bytesOfScope(project, "enterprise");
  return [
    atMost("Read before the lifecycle's first stage starts", first, 10_000, inKilobytes),
    atMost("Read in the whole lifecycle (enterprise)", whole, 200_000, inKilobytes),
  ];
}
