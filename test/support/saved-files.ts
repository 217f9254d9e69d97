// One clean sample of each kind of file that people save, and what the product makes of it.

import { extendChain } from "../../core/chain.ts";
import { loadConfig } from "../../core/files/config.ts";
import { readText } from "../../core/files/read.ts";
import { Slices } from "../../core/units/slices.ts";
import { plan } from "../../engine/install/plan.ts";
import { loadCatalogue } from "../../memory/decisions/catalogue.ts";
import { readJournal } from "../../memory/lessons/journal.ts";
import { readBundle } from "../../memory/rules/bundle.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { layersIn } from "../../memory/rules/layers.ts";
import { ruleSections } from "../../memory/rules/sections.ts";
import { parseJsonc } from "../../protocols/hosts/install/json.ts";
import { loadMethod } from "../../protocols/load.ts";

const SPACE = "aidlc/spaces/default";
const entry = (id) => ({ kind: "skill", id, timestamp: "2026-01-05T00:00:00.000Z", skill: "fix", outcome: "success" });

export const SAVED_FILES = {
  rules: {
    path: `${SPACE}/memory/team.md`,
    text: "## Money\n\nApplies to: src/café/**, *.sql\n\n- Use cents.\n\n```check\nforbid: 'parseFloat\\('\nin: *.ts\n```\n",
    means: { globs: ["src/café/**", "*.sql"], checks: [["Money", "parseFloat\\(", ["*.ts"]]] },
    async read(root) {
      const team = layersIn(root, "default")("inception").filter(({ scope }) => scope === "team");
      const [{ path, text }] = readBundle(root, team).files;
      return {
        globs: ruleSections(text).flatMap(({ globs }) => globs.map((glob) => glob.normalize())),
        checks: (await parseChecks(path, text)).map((check) => [check.rule, check.value, check.in]),
      };
    },
  },
  config: {
    path: "aidlc/config.yaml",
    text: "guard: warn\nrelayed_approvals: true\napprovers:\n  fix: [a@example.com, b@example.com]\nchecks:\n  test: npm test\n",
    means: ["warn", true, { fix: ["a@example.com", "b@example.com"] }, "npm test"],
    async read(root) {
      const { guard, relayed_approvals, approvers, checks } = await loadConfig(root);
      return [guard, relayed_approvals, approvers, checks?.test];
    },
  },
  stage: {
    path: `${SPACE}/stages/café.md`,
    text: "---\nphase: inception\nagent: aidlc-architect-agent\noutputs: [a.md, b.md]\nedits_code: true\n---\nDraw it.\n",
    means: ["inception", "aidlc-architect-agent", ["a.md", "b.md"], true, "Draw it."],
    read(root) {
      const { header, body } = loadMethod(root, "default").stages.get("café");
      return [header.phase, header.agent, header.outputs, header.edits_code, body.trim()];
    },
  },
  scope: {
    path: `${SPACE}/scopes/café.md`,
    text: "---\nstages:\n  - diagnose\n  - café\nreview: false\n---\nFor small things.\n",
    means: [["diagnose", "café"], false],
    read(root) {
      const { header } = loadMethod(root, "default").scopes.get("café");
      return [header.stages, header.review];
    },
  },
  ADR: {
    path: "docs/adr/0001-café.md",
    text: "# 1. Use PostgreSQL\n\nStatus: Rejected\n\n## Decision\n\nWe use PostgreSQL.\n",
    means: [["Use PostgreSQL", "rejected"]],
    read: async (root) => (await loadCatalogue(root)).records.map(({ title, status }) => [title, status]),
  },
  units: {
    path: "unit-of-work.md",
    text: "```yaml\nunits:\n  - name: cart\n    depends_on: [café, tax]\n  - name: café\n  - name: tax\n```\n",
    means: ["café", "tax", "cart"],
    read: (root, path) =>
      new Slices([{ path, text: readText(root, path), written: "with" }]).units.map(({ name }) => name),
  },
  journal: {
    path: `${SPACE}/journal/2026-01-05-a.jsonl`,
    text: extendChain([], [entry("a"), entry("b")], "2026-01-05T00:00:00.000Z"),
    means: ["a", "b"],
    read(root) {
      const { entries, damaged } = readJournal(root);
      return [...entries.map(({ id }) => id), ...damaged.map(({ message }) => message)];
    },
  },
  settings: {
    path: ".claude/settings.json",
    text: '{\n  "model": "opus",\n  "allow": [\n    "Bash(ls)"\n  ]\n}\n',
    means: { model: "opus", allow: ["Bash(ls)", "Bash(aidlc)"] },
    read(root, path) {
      const wanted = [{ kind: "entries", path, entries: [{ at: ["allow"], value: "Bash(aidlc)", inList: true }] }];
      const [{ content }] = plan({ root, wanted, known: wanted, files: {}, force: false }).steps;
      return parseJsonc(path, content.replace(/^\uFEFF/, ""));
    },
  },
};
