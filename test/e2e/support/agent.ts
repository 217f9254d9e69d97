// A session that also leaves a transcript, as one in the real host does.
import { randomUUID } from "node:crypto";
import { tempFolder, tempProject } from "../../support/project.ts";
import { Session } from "../../support/session.ts";
import { Transcript } from "../../support/transcripts.ts";

export const declaration = (purpose) => `**[Session purpose]** ${purpose}`;

class Agent extends Session {
  readonly transcript;
  /** Where its shell is, below the project's root. */
  cwd = ".";

  constructor(
    project,
    readonly home,
    { id = randomUUID() as string, hostProcess = randomUUID() as string } = {},
  ) {
    super(project, id, hostProcess);
    this.transcript = new Transcript(home, project.root, id);
  }

  start(source = "startup") {
    this.hook("SessionStart", { source });
    return this;
  }

  declare(purpose) {
    this.transcript.assistant(declaration(purpose));
    return this;
  }

  override hook(event, fields = {}) {
    const place = { transcript_path: this.transcript.path, cwd: this.project.path(this.cwd) };
    return super.hook(event, { ...place, ...fields }, { HOME: this.home });
  }

  override cli(args) {
    return this.project.cli(args, { cwd: this.cwd, env: { AIDLC_SESSION: this.id, HOME: this.home } });
  }

  json(...args) {
    return JSON.parse(this.cli([...args, "--json"]).stdout);
  }
}

/** One person's machine: a project and the home in which the host keeps its transcripts. */
export function machine(project = tempProject()) {
  const home = tempFolder();
  return { project, home, agent: (options?, where = project) => new Agent(where, home, options) };
}
