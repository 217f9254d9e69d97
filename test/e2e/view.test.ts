import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { Project, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";
import { viewAtTerminal } from "../support/view.ts";

/** Not `fetch`, which would tidy the path and refuse to set Host. */
const call = (url, path, { body = undefined, ...headers } = {}) =>
  new Promise<{ status: number; text: string; policy: string }>((resolve, reject) => {
    const sent = request(url, { path, method: body ? "POST" : "GET", headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, text, policy: String(response.headers["content-security-policy"]) });
    });
    sent.on("error", reject).end(body && JSON.stringify(body));
  });

const read = async (url, path) => JSON.parse((await call(url, path)).text);

function atGate() {
  const project = tempProject({ ...TWO_STAGES, ".env": "TOKEN=private-words\n" });
  const session = Session.started(project);
  const stage = session.begin("two");
  session.finish(stage);
  return { project, session, stage, gate: `/api/gate?checkout=here&id=${stage.intent}` };
}

test("an agent's dashboard holds no one up, is used again, and lets no one approve", async () => {
  const { project, session, stage, gate } = atGate();
  onTestFinished(() => void project.cli(["view", "--stop"]));
  const { stdout } = session.cli(["view", "--no-open", "--json"]);
  const { url } = JSON.parse(stdout);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const inAgentsTerminal = atTerminal(project, ["view", "--no-open"], "", { CLAUDECODE: "1" }).stdout;
  expect(inAgentsTerminal).toContain(`${url}, read-only`);

  const events = project.events(stage.intent);
  project.write({ [stage.outputs[0]]: "Edited at the gate.\n" });
  const { review } = await read(url, gate);
  expect(review.scope).toEqual([expect.stringMatching(/^Scope: \w+/)]);
  const body = { checkout: "here", id: stage.intent, seen: review.seen, choice: "approve" };
  const keys = ["", project.read("aidlc/.local/key"), JSON.parse(project.read("aidlc/.local/view.json")).id];
  for (const key of keys) {
    for (const route of ["answer", "proposal", "unlock"]) {
      const answer = await call(url, `/api/${route}`, {
        body,
        origin: url.slice(0, -1),
        authorization: `Bearer ${key}`,
      });
      expect(answer.status).toBe(403);
    }
  }
  expect(project.events(stage.intent)).toEqual(events);
  expect(project.json("view", "--stop")).toEqual({ stopped: true });
  await expect.poll(() => call(url, "/").catch(({ code }) => code), { timeout: 30_000 }).toBe("ECONNREFUSED");
});

test("the server answers its own page only, and reads nothing outside the workspace", async () => {
  const { project, session, stage, gate } = atGate();
  const { url, secret, stop } = await viewAtTerminal(project);
  onTestFinished(async () => void (await stop()));
  expect(project.run("grep", ["-rlF", "-e", secret, "."]).status).toBe(1);
  expect((await call(url, "/")).policy).toMatch(/^default-src 'none'(?!.*(?:unsafe|\*|http))/);
  expect(project.json("view", "--port", new URL(url).port)).toMatchObject({
    code: "USAGE",
    message: expect.stringContaining("EADDRINUSE"),
  });

  const own = { origin: url.slice(0, -1), authorization: `Bearer ${secret}` };
  const body = { checkout: "here", id: stage.intent, seen: (await read(url, gate)).review.seen, choice: "approve" };
  const refused = [
    call(url, gate, { host: "rebound.example" }),
    call(url, gate, { host: "localhost.rebound.example" }),
    call(url, gate, { origin: "http://other.example" }),
    call(url, gate, { "sec-fetch-site": "cross-site" }),
    call(url, "/api/answer", { body, ...own, origin: "null" }),
    call(url, "/api/answer", { body, authorization: own.authorization }),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual(refused.map(() => 403));
  const malformed = [
    { choice: "approve" },
    { ...body, choice: "revise", stage: "sketch" },
    { ...body, note: "x".repeat(300_000) },
  ];
  const answers = await Promise.all(malformed.map((each) => call(url, "/api/answer", { ...own, body: each })));
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 413]);

  // Code that changes after the page showed it is no more approved than a document would be.
  project.write({ "src/app.js": "export const one = 2;\n" });
  expect((await call(url, "/api/answer", { ...own, body })).status).toBe(409);
  expect(session.status().state).toBe("waiting");

  const outside = new Project().write({ "notes.md": "private-words\n" });
  const paths = [".env", "aidlc/.local/key", "../.env", outside.path("notes.md")].flatMap((path) => [
    encodeURI(`/${path}`),
    `/api/document?checkout=here&path=${encodeURIComponent(path)}`,
    `/api/intent?checkout=here&id=${encodeURIComponent(path)}`,
    `/api/intent?checkout=${encodeURIComponent(path)}&id=${stage.intent}`,
  ]);
  for (const path of paths) expect([path, (await call(url, path)).status]).toEqual([path, 404]);
  for (const target of [project.path(".env"), outside.path("notes.md")]) {
    project.remove(stage.outputs[0]);
    symlinkSync(target, project.path(stage.outputs[0]));
    for (const path of [gate, `/api/stage?checkout=here&id=${stage.intent}&stage=sketch`]) {
      const { text } = await call(url, path);
      expect(text).toContain("leads outside");
      expect(text).not.toContain("private-words");
    }
  }
});

test("an export holds the intent's own code and approvals, and overwrites nothing else", () => {
  const { project, session } = atGate();
  const build = session.approve();
  project.write({ "src/app.js": "export const ours = 1;\n" });
  session.finish(build, "\uFEFF# Built\r\n\r\nIt says **ours** now.\r\n");
  session.approve();
  const out = new Project();
  const exported = () =>
    project.json("view", "--export", out.path("a.html"), "--intent", build.intent).bytes && out.read("a.html");
  for (const text of ["<strong>ours</strong>", "approved build", "Test &lt;test@example.com>", "<mark>ours</mark>"])
    expect(exported()).toContain(text);

  project.commit().write({ "src/app.js": "export const later = 1;\n" });
  expect(exported()).toMatch(/^(?!.*later).*files of the last approval.*src\/app\.js/s);
  expect(project.json("view", "--export", "src/app.js").code).toBe("USAGE");
  expect(project.read("src/app.js")).toContain("later");
  expect(project.json("view", "--export", "b.html", "--intent", "nope").code).toBe("UNKNOWN_INTENT");
});
