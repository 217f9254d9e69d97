// A forge on loopback for the real `gh` or `glab`, with a bare repository to push to.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { CLEAN_ENV, Project } from "./project.ts";

const SERVER = fileURLToPath(new URL("forge-server.mjs", import.meta.url));

const QUIET = {
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
  GLAB_CHECK_UPDATE: "false",
  GLAB_SEND_TELEMETRY: "false",
};

/** For `describe.skipIf`. Where CI has installed the programs, their tests must run. */
export const lacksProgram = (program: "gh" | "glab" | "actionlint") =>
  !process.env.AIDLC_REQUIRE_FORGES &&
  spawnSync("sh", ["-c", `command -v ${program}`], { env: CLEAN_ENV }).status !== 0;

type Comment = { author: string; body: string; system?: boolean; internal?: boolean };
type Thread = { path?: string; line?: number; resolved?: boolean; outdated?: boolean; comments: Comment[] };

interface State {
  repository: string;
  fork: string;
  issues: {
    number: number;
    title: string;
    body?: string;
    state?: string;
    confidential?: boolean;
    repository?: string;
    comments?: Comment[];
  }[];
  /** Numbered from 100. `head` is `owner:branch` for one that comes from the fork. */
  pulls: {
    number: number;
    repository: string;
    base: string;
    head: string;
    title: string;
    body: string;
    draft: boolean;
    state: string;
    threads: Thread[];
    /** Only on GitHub. */
    reviews?: (Comment & { state: "CHANGES_REQUESTED" | "APPROVED" | "DISMISSED" })[];
  }[];
  requests: { host: string; path: string; writes: boolean }[];
  /** How every request fails for now. */
  failure?: "login" | "rate limit" | "nonsense";
}

export class MockForge {
  private constructor(
    private readonly home: Project,
    readonly host: string,
    /** What points the programs at this forge, with a made-up token and a throwaway home. */
    readonly env: Record<string, string>,
  ) {}

  /** The forge has one repository, `acme/shop`, and one fork of it, `me/shop`. It stops when the test ends. */
  static async start(kind: "github" | "gitlab", issues: State["issues"] = []) {
    const state: State = { repository: "acme/shop", fork: "me/shop", issues, pulls: [], requests: [] };
    const home = new Project().write({ "state.json": JSON.stringify(state) });
    const server = spawn(process.execPath, [SERVER, home.path("state.json")], { stdio: ["pipe", "pipe", "inherit"] });
    onTestFinished(() => void server.kill());
    const address = `127.0.0.1:${String((await once(server.stdout, "data"))[0]).trim()}`;
    const env = { ...QUIET, HOME: home.root, HTTP_PROXY: `http://${address}`, HTTPS_PROXY: `http://${address}` };
    if (kind === "github")
      return new MockForge(home, "github.localhost", { ...env, GH_HOST: "github.localhost", GH_TOKEN: "made-up" });
    const config = ".config/glab-cli/config.yml";
    home.write({ [config]: `hosts:\n  ${address}:\n    api_protocol: http\n    api_host: ${address}\n` });
    home.run("chmod", ["600", config]);
    return new MockForge(home, address, { ...env, GITLAB_HOST: address, GITLAB_TOKEN: "made-up" });
  }

  get state(): State {
    return JSON.parse(this.home.read("state.json"));
  }

  /** Only between commands, since the server rewrites the state after each request. */
  change(edit: (state: State) => void) {
    const { state } = this;
    edit(state);
    this.home.write({ "state.json": JSON.stringify(state) });
  }

  /** Gives a project a remote here and the means to reach it, and pushes `main`. Returns the bare repository. */
  serve(
    project: Project,
    { remote = "origin", repository = "acme/shop", url = `http://${this.host}/${repository}.git` } = {},
  ) {
    const bare = new Project();
    bare.git("init", "--bare", "--initial-branch=main");
    project.git("remote", "add", remote, url);
    project.git("config", `url.${bare.root}.insteadOf`, url);
    project.git("push", remote, "main");
    Object.assign(project.env, this.env);
    return bare;
  }
}
