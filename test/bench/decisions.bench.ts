// Decision records: the hooks' speed and, given a labelled folder as the argument, accuracy. docs/figures.md
// describes that folder.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { incident, manyRecords } from "../support/decisions.ts";
import { Session } from "../support/session.ts";
import { hookCall, time, timeRow } from "./measure.ts";
import { atLeast } from "./rows.ts";
import { scratchProject } from "./scratch.ts";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function share(what, outcomes: boolean[], target) {
  const hits = outcomes.filter(Boolean).length;
  return atLeast(`${what} (${hits} of ${outcomes.length})`, hits / outcomes.length, target, percent);
}

function* accuracy(folder) {
  const rowsOf = (name) =>
    readFileSync(join(folder, name), "utf8")
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split("\t"));
  const labels = existsSync(join(folder, "labels.tsv")) ? rowsOf("labels.tsv") : [];
  const queries = rowsOf("queries.tsv");
  const corpora = new Map(
    [...new Set([...labels, ...queries].map(([corpus]) => corpus))].map((corpus) => {
      const project = scratchProject();
      cpSync(join(folder, corpus), project.root, { recursive: true });
      // The source may be read-only, and the copy has to be removable.
      for (const name of ["", ...readdirSync(project.root, { recursive: true })]) chmodSync(project.path(name), 0o755);
      return [corpus, { project, adrs: project.json("adr", "list").adrs }];
    }),
  );
  let sessions = 0;
  const told = (corpus, prompt) =>
    new Session(corpora.get(corpus).project, `s${sessions++}`).prompt(prompt).context ?? "";
  const statusOf = (corpus, path) => corpora.get(corpus).adrs.find((adr) => adr.path === path)?.status ?? "not-adr";
  const topThree = (corpus, query) =>
    corpora
      .get(corpus)
      .project.json("adr", "find", query)
      .adrs.slice(0, 3)
      .map(({ path }) => path);

  const answers = queries.map(([corpus, query]) => told(corpus, query));
  if (labels.length > 0)
    yield share(
      "status right",
      labels.map(([corpus, path, status]) => statusOf(corpus, path) === status),
      0.98,
    );
  yield share(
    "wanted record in the top three",
    queries.map(([corpus, query, path]) => topThree(corpus, query).includes(path)),
    0.9,
  );
  yield share(
    "prompt hook names it",
    queries.map(([, , path], at) => answers[at].includes(path)),
    0.8,
  );
  yield share(
    "silent on unrelated prompts",
    rowsOf("unrelated.tsv").map(([corpus, query]) => !told(corpus, query)),
    0.95,
  );
  yield {
    what: "records named per prompt",
    measured: (answers.join("\n").match(/^- /gm).length / queries.length).toFixed(1),
  };
}

/** About 3 KB with a long tail of rare words, as real records have. */
function bodyOf(number) {
  const word = (n) =>
    `${"bcdfghklmnprstvz"[n % 16]}${"aeiou"[n % 5]}${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
  const sentence = (at) =>
    Array.from({ length: 12 }, (_, n) =>
      word(Math.floor(20_000 ** (((number * 7919 + at * 104_729 + n * 1_299_709) % 1000) / 1000))),
    ).join(" ");
  const paragraphs = Array.from({ length: 40 }, (_, at) => `The ${sentence(at)}.${at % 5 === 4 ? "\n" : ""}`);
  return `It lives in \`src/m${number}/\`.\n\n## Alternatives\n\n- Vendor${number}Kit\n- One ${word(number)} per team\n\n## Consequences\n\n${paragraphs.join("\n")}\n`;
}

function* speed(count, budget, coldBudget?) {
  const { "docs/adr/0061-record.md": editor } = incident();
  const project = scratchProject({ ...manyRecords(count, "en", bodyOf), "docs/adr/0061-record.md": editor });
  let sessions = 0;
  const call = (event, fields, prints) => () => hookCall(new Session(project, `s${sessions++}`), event, fields, prints);
  const start = call("SessionStart", { source: "startup" }, /left out/);
  const calls = {
    "session start": start,
    prompt: call("UserPromptSubmit", { prompt: "Rebuild the rich text editor with TipTap" }, /brings back/),
  };
  for (const [what, next] of Object.entries(calls)) {
    yield timeRow(`${count} records: ${what}, cached`, time(next), budget);
    const cold = () => {
      project.remove("aidlc/.local/cache");
      return next();
    };
    yield timeRow(`${count} records: ${what}, cold`, time(cold, coldBudget ? undefined : 3), coldBudget);
  }
  const edit = {
    tool_name: "Edit",
    tool_input: { file_path: project.path("src/app.js"), old_string: "1", new_string: "2" },
  };
  yield timeRow(
    `${count} records: edit of a file that none governs`,
    time(call("PreToolUse", edit, /^$/)),
    coldBudget && 1.5,
  );
  project.git("switch", "-c", "rich-text");
  yield timeRow(`${count} records: session start on a branch, cached`, time(start), budget);
}

export default function* decisions([folder]) {
  if (folder) yield* accuracy(folder);
  yield* speed(150, 2.5, 8);
  yield* speed(1500, 5);
}
