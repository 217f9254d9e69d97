// `aidlc run` with the real hosts on PATH. Each start of a host is a session of its own with the scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { shellWord } from "../../../core/text/phrases.ts";
import { AIDLC, CLEAN_ENV, Project, tempFolder, tempProject } from "../../support/project.ts";
import { Conductor, hostProgram, withModelAt } from "../story/seat.ts";
import { messagesApi } from "./messages-api.ts";
import { Conversation } from "./model.ts";

export const claudeCode = {
  program: "claude",
  wire: messagesApi,
  tools: {
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  },
  launch: 'export ANTHROPIC_API_KEY=made-up-key CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1; exec "$0" "$@"',
};

/** The worktrees lie beside the project, so it gets a folder inside the test's own. */
export function queueProject(files) {
  const root = join(tempFolder(), "shop");
  mkdirSync(root);
  return tempProject(files, root);
}

export class QueueRunner {
  /** The worktree of each session so far. */
  readonly sessions: string[] = [];
  /** Plays each session. It is given an agent whose `project` is the session's worktree. */
  script: (agent: Conductor) => Promise<unknown> = async () => {};
  readonly home;
  #failure;

  private constructor(readonly project: Project) {
    this.home = new Project(mkdtempSync(join(tmpdir(), "aidlc-home-")));
  }

  /** `home` is a host's own, if it has been set up already. */
  static async start(project, driver, home?: string) {
    const runner = new QueueRunner(project);
    const socket = runner.home.path("queue.sock");
    const conversations = new Map<string, Conversation>();
    const server = createServer(async (incoming, response) => {
      const request = driver.wire.read(incoming, await text(incoming));
      if (!request) return response.writeHead(404).end();
      const answer = (reply) => driver.wire.send(response, reply, request);
      if (request.errand) return answer(request.errand);
      const session = String(incoming.headers["x-claude-code-session-id"] ?? incoming.headers["session-id"]);
      if (!conversations.has(session)) conversations.set(session, runner.#open(driver, request));
      conversations.get(session).receive(request, answer);
    });
    await once(server.listen(socket), "listening");
    onTestFinished(() => {
      server.close().closeAllConnections();
      rmSync(runner.home.root, { recursive: true, force: true, maxRetries: 3 });
    });

    const command = withModelAt(socket, ["sh", "-c", driver.launch, hostProgram(driver.program)]);
    const setting = `unset HTTP_PROXY HTTPS_PROXY; export HOME=${shellWord(home ?? runner.home.root)}; export TMPDIR="$HOME/tmp"`;
    runner.home.write({
      [`bin/${driver.program}`]: `#!/bin/sh\n${setting}\nexec ${command.map(shellWord).join(" ")} "$@"\n`,
      ".claude.json": JSON.stringify({ projects: { [project.root]: { hasTrustDialogAccepted: true } } }),
      "tmp/.keep": "",
    });
    chmodSync(runner.home.path(`bin/${driver.program}`), 0o755);
    project.env.PATH = `${runner.home.path("bin")}:${CLEAN_ENV.PATH}`;
    return runner;
  }

  #open(driver, request) {
    const [, root] = /(?:Primary working directory: |<cwd>)([^<\n]+)/.exec(request.text);
    const conversation = new Conversation();
    this.sessions.push(root);
    conversation
      .play(() => this.script(new Conductor(driver, new Project(root), conversation)), "All is done and approved.")
      .catch((error) => (this.#failure ??= error));
    return conversation;
  }

  /** It must not block, since the model answers from this process. */
  launch(program, args, env = {}) {
    const child = spawn(program, args, { cwd: this.project.root, env: { ...CLEAN_ENV, ...this.project.env, ...env } });
    onTestFinished(() => void child.kill());
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    const result = ended.then(([stdout, stderr, [status]]) => {
      if (this.#failure) throw this.#failure;
      return { stdout, stderr, status };
    });
    return { child, result };
  }

  begin(...args) {
    return this.launch(process.execPath, [AIDLC, "run", ...args]);
  }

  async run(...args) {
    const { stdout, ...rest } = await this.begin(...args, "--json").result;
    return { ...rest, ...JSON.parse(stdout) };
  }
}

/** Takes the ticket through `change`. `work` is given the stage's directive. */
export async function makeChange(agent, work) {
  const stage = await agent.conduct("next");
  if (stage.kind !== "run-stage") throw new Error(`Expected a stage, but got ${JSON.stringify(stage)}`);
  await work(stage);
  if (!agent.project.has(stage.outputs[0])) await agent.write(stage.outputs[0], "- **What**: the module is there.\n");
  const end = await agent.conduct(`report ${stage.report_token}`);
  if (end.kind !== "done") throw new Error(`Expected the end, but got ${JSON.stringify(end)}`);
}
