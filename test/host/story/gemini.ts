// Gemini CLI, with -p or on a pseudo-terminal. Only the second has a picker, dialogs and more than one turn, but it takes
// seconds to draw each part of large rules.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { expect, vi } from "vitest";
import { shellWord } from "../../../core/text/phrases.ts";
import { sendEvents } from "../support/model.ts";
import { hostProgram } from "./seat.ts";

const textOf = ({ text, functionResponse }) => text ?? Object.values(functionResponse?.response ?? {}).join("\n");

const wire = {
  read({ url }, body) {
    if (!/:(?:stream)?generateContent/i.test(url)) return undefined;
    const { systemInstruction, contents, tools = [] } = JSON.parse(body);
    const names = tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name));
    if (names.length === 0) return { errand: { text: "Work on the pagination.", whole: !url.includes("stream") } };
    const parts = [systemInstruction, ...contents.filter(({ role }) => role !== "model")].flatMap(({ parts }) => parts);
    const fromSubAgent = names.includes("complete_task");
    return {
      fromSubAgent,
      text: parts.map(textOf).join("\n"),
      // The host puts the tool's name before a call's id.
      results: parts.map((part) => ({ id: /call_\d+/.exec(part.functionResponse?.id)?.[0], text: textOf(part) })),
    };
  },

  send(response, { text, call, whole }, request) {
    const ending = request.fromSubAgent
      ? { functionCall: { name: "complete_task", args: { result: { response: text } } } }
      : { text };
    const part = call ? { functionCall: { id: call.id, name: call.name, args: call.input } } : ending;
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    const reply = { candidates, usageMetadata: { promptTokenCount: 50_000, totalTokenCount: 50_000 } };
    if (whole) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
    else sendEvents(response, [reply]);
  },
};

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
  ui: { showSpinner: false, loadingPhrases: "off", hideBanner: true, hideTips: true, hideFooter: true },
  // After 30 steps the host would ask another model whether this one is stuck.
  model: { disableLoopDetection: true },
};

const GEMINI = [process.execPath, hostProgram("gemini"), "-m", "gemini-2.5-pro"];
const ENVIRONMENT = {
  env: { GEMINI_API_KEY: "made-up-key", GEMINI_CLI_NO_RELAUNCH: "true", TERM: "xterm-256color" },
  urlVariable: "GOOGLE_GEMINI_BASE_URL",
};

/** Each prompt is a run with -p, until `moveToTerminal` starts a session that stays. */
function open({ project, home, launch }) {
  mkdirSync(join(home, ".gemini"));
  writeFileSync(join(home, ".gemini/settings.json"), JSON.stringify(SETTINGS));
  writeFileSync(join(home, ".gemini/trustedFolders.json"), JSON.stringify({ [project.root]: "TRUST_FOLDER" }));
  return {
    async type(prompt) {
      const run = launch([...GEMINI, "--yolo", "-p", prompt], ENVIRONMENT);
      run.stdin.end();
      return (await Promise.all([text(run.stdout), text(run.stderr)])).join("\n");
    },
    async moveToTerminal() {
      Object.assign(this, await openTerminal(launch));
    },
  };
}

async function openTerminal(launch) {
  const gemini = [...GEMINI, "--approval-mode", "auto_edit"];
  const line = `stty cols 100 rows 40; exec ${gemini.map(shellWord).join(" ")}`;
  const script = process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qec", line, "/dev/null"];
  const terminal = launch(["script", ...script], ENVIRONMENT);

  let [screen, title] = ["", ""];
  terminal.stdout.setEncoding("utf8").on("data", (output) => {
    title = output.split("\x1b]0;").slice(1).at(-1) ?? title;
    screen += stripVTControlCharacters(output);
  });
  const press = (keys) => {
    screen = "";
    terminal.stdin.write(keys);
  };
  const patiently = (look) => vi.waitFor(look, { timeout: 60_000 });
  const see = (words) => patiently(() => expect(screen).toContain(words));
  const isReady = () => patiently(() => expect(title).toMatch(/^\W*Ready/));

  const ended = once(terminal, "exit").then(() => screen);

  async function enter(prompt) {
    press(`\x1b[200~${prompt}\x1b[201~`);
    await see(prompt.trim());
    // The host takes a return that closely follows a paste for a part of it, and its menu of commands lags behind.
    await setTimeout(prompt.startsWith("/") ? 1500 : 200);
    press("\r");
  }

  await see("Acknowledge and Enable");
  press("\r");
  await see("Type your message");

  /** What the host asked leave to run. The person allows each for the session. */
  const dialogs = [];
  let isAnswering = false;
  terminal.stdout.on("data", () => {
    // A dialog may be drawn again before the key reaches it.
    if (isAnswering) [isAnswering, screen] = screen.includes("● 2.") ? [false, ""] : [true, screen];
    const [, asked] = /\? Shell +(?:export \S+ )?(\S+ \S+).*● 1\. Allow once/s.exec(screen) ?? [];
    if (!asked || isAnswering) return;
    dialogs.push(asked);
    isAnswering = true;
    press("2");
  });

  return {
    dialogs,
    async type(prompt, played) {
      await enter(prompt);
      return Promise.race([played.then(isReady), ended]);
    },
    async pick() {
      await see("Enter to select");
      press("\r");
    },
    async compact() {
      // The space closes that menu, where a return would take whichever command is marked.
      await enter("/compress ");
      await see("Chat history compressed");
    },
  };
}

export const gemini = {
  name: "gemini",
  invocation: "/aidlc",
  wire,
  open,
  tools: {
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    delegate: (prompt) => ({ name: "invoke_agent", input: { agent_name: "generalist", prompt } }),
    picker: (question) => ({ name: "ask_user", input: { questions: [{ ...question, type: "choice" }] } }),
  },
};
