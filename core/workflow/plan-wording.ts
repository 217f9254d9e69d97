// Words a change of plan for the person who decides on it: by what it does, not by the keys that differ.
import { type Language, listIn, wording } from "../language.ts";
import type { Settings } from "../model/config.ts";
import type { Stage } from "../model/graph.ts";
import type { Difference } from "./replan.ts";

/** What turning each on, and off, does to a stage. */
const SWITCHES = wording<Partial<Record<keyof Stage, [on: string, off: string]>>>(
  {
    gate: ["will stop for your approval", "will no longer stop for your approval"],
    edits_code: ["may edit code", "may no longer edit code"],
    go_ahead: ["will ask you before it starts", "will start without asking you"],
    reviewer: ["will be reviewed by a second agent", "will no longer be reviewed"],
    per_unit: ["will run once for each unit", "will run once for the whole"],
    codebase: ["will keep the notes on the code", "will no longer keep the notes on the code"],
    proposes_rules: ["may propose rules", "will no longer propose rules"],
  },
  {
    gate: ["の後で承認を求めます", "の後では承認を求めなくなります"],
    edits_code: ["でコードを編集できるようになります", "ではコードを編集できなくなります"],
    go_ahead: ["の開始前に確認します", "を確認なしで開始します"],
    reviewer: ["を別のエージェントがレビューします", "はレビューされなくなります"],
    per_unit: ["をユニットごとに実行します", "を全体で 1 回だけ実行します"],
    codebase: ["でコードの調査メモを更新します", "ではコードの調査メモを更新しなくなります"],
    proposes_rules: ["でルールを提案できるようになります", "ではルールを提案しなくなります"],
  },
);

const NAMES = wording<Partial<Record<keyof Stage | keyof Settings, string>>>(
  {
    outputs: "the documents that it writes",
    inputs: "the documents that it needs",
    optional_inputs: "the documents that it may read",
    requires: "the stages that it builds on",
    checks: "its checks",
    schemas: "the schemas of its documents",
    support: "its supporting agents",
    mode: "how it runs",
    go_ahead: "what it warns of before it starts",
    skip_when: "when it may be skipped",
    stage_file: "its instructions",
    agent_file: "its persona",
    guard: "the guard against editing code too early",
    relayed_approvals: "approvals on the agent's word",
    approvers: "who may approve",
    trunk: "the branch that changes are compared with",
  },
  {
    outputs: "作成する文書",
    inputs: "必要な文書",
    optional_inputs: "参照できる文書",
    requires: "前提となるステージ",
    checks: "チェック",
    schemas: "文書のスキーマ",
    support: "補助エージェント",
    mode: "実行方法",
    go_ahead: "開始前の注意",
    skip_when: "スキップの条件",
    stage_file: "指示書",
    agent_file: "ペルソナ",
    agent: "担当エージェント",
    reviewer: "レビュアー",
    phase: "フェーズ",
    guard: "コード編集のガード",
    relayed_approvals: "エージェント経由の承認",
    approvers: "承認できる人",
    trunk: "変更の比較先ブランチ",
    language: "言語",
  },
);

const WORDS = wording(
  {
    removes: (stages: string) => `removes ${stages}`,
    skips: (stages: string, reason: string) => `skips ${stages}: ${reason}`,
    adds: (stage: string) => `adds stage ${stage}`,
    skipsUnit: (unit: string, reason: string) => `skips the unit ${unit}, and any that depend on it: ${reason}`,
    addsUnit: (unit: string) => `brings back the unit ${unit}`,
    order: (stages: string) => `runs the stages in a new order: ${stages}`,
    gains: (stage: string, path: string) => `${stage} gains the rules in ${path}`,
    loses: (stage: string, path: string) => `${stage} loses the rules in ${path}`,
    changes: (what: string, from: string, to: string) => `changes ${what} from ${from} to ${to}`,
    scope: "the scope",
    depth: "the depth",
    none: "none",
    on: "on",
    off: "off",
  },
  {
    removes: (stages) => `${stages} を外します`,
    skips: (stages, reason) => `${stages} をスキップします: ${reason}`,
    adds: (stage) => `ステージ ${stage} を追加します`,
    skipsUnit: (unit, reason) => `ユニット ${unit} と、それに依存するユニットをスキップします: ${reason}`,
    addsUnit: (unit) => `ユニット ${unit} を戻します`,
    order: (stages) => `ステージの順序を変えます: ${stages}`,
    gains: (stage, path) => `${stage} に ${path} のルールが加わります`,
    loses: (stage, path) => `${stage} から ${path} のルールが外れます`,
    changes: (what, from, to) => `${what}を ${from} から ${to} に変えます`,
    scope: "スコープ",
    depth: "詳しさ",
    none: "なし",
    on: "有効",
    off: "無効",
  },
);

export function describeDifference(difference: Difference, language: Language): string {
  const words = WORDS[language];
  const list = (items: string[]) => listIn(language, items, items.length);
  const show = (value: unknown): string => {
    if (typeof value === "boolean") return value ? words.on : words.off;
    if (typeof value !== "object" || value === null) return String(value ?? words.none);
    const parts = Array.isArray(value) ? value : Object.entries(value).map(([key, each]) => `${key}: ${show(each)}`);
    return list(parts) || words.none;
  };

  switch (difference.kind) {
    case "removed":
      return difference.reason === undefined
        ? words.removes(list(difference.stages))
        : words.skips(list(difference.stages), difference.reason);
    case "added":
      return words.adds(difference.stage);
    case "unit":
      return difference.reason === undefined
        ? words.addsUnit(difference.unit)
        : words.skipsUnit(difference.unit, difference.reason);
    case "order":
      return words.order(list(difference.stages));
    case "gains":
    case "loses":
      return words[difference.kind](difference.stage, difference.path);
    case "scope":
    case "depth":
      return words.changes(words[difference.kind], show(difference.from), show(difference.to));
    case "setting": {
      const { key, from, to } = difference;
      return words.changes(NAMES[language][key] ?? key, show(from), show(to));
    }
    case "stage": {
      const { stage, key, from, to } = difference;
      const effects = Boolean(from) !== Boolean(to) && SWITCHES[language][key];
      if (effects) return `${stage} ${effects[to ? 0 : 1]}`;
      return `${stage}: ${words.changes(NAMES[language][key] ?? key, show(from), show(to))}`;
    }
    default:
      return difference satisfies never;
  }
}
