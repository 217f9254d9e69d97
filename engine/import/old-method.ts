// Reads the stages, scopes and agents that a team added to AI-DLC v2, which keeps them in the host's folder.

import { posix } from "node:path";
import * as z from "zod/mini";
import { peekText, readJson } from "../../core/files/read.ts";
import { peekFolder } from "../../core/files/walk.ts";
import { LIMITS } from "../../core/limits.ts";
import { PHASES } from "../../core/model/graph.ts";
import { listOf, Name, Switch } from "../../core/model/typed.ts";
import { splitFrontMatter } from "../../core/text/front-matter.ts";
import { yamlIn } from "../../core/text/yaml-document.ts";
import { nameIn } from "./markdown.ts";

/** `.aidlc` serves opencode and Copilot. */
const HOST_FOLDERS = [".claude", ".kiro", ".codex", ".cursor", ".aidlc"];

const maybe = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);
const names = z.catch(listOf(Name), []);

const OldStage = z.object({
  slug: maybe(Name),
  number: maybe(z.coerce.number()),
  execution: maybe(Name),
  condition: maybe(z.string()),
  lead_agent: maybe(Name),
  support_agents: names,
  reviewer: maybe(Name),
  mode: maybe(Name),
  for_each: maybe(Name),
  workspace_requires: maybe(Switch),
  produces: names,
  consumes: z.catch(z.array(z.object({ artifact: Name })), []),
  requires_stage: names,
  scopes: names,
});
const OldScope = z.object({
  name: maybe(Name),
  description: maybe(z.string()),
  depth: maybe(Name),
  review_cap: maybe(Name),
  keywords: names,
});
const OldAgent = z.object({ name: maybe(Name), description: maybe(z.string()) });
const Grid = z.record(z.string(), z.catch(z.object({ stages: z.record(z.string(), z.unknown()) }), { stages: {} }));

interface OldDefinition<Schema extends z.ZodMiniType> {
  file: string;
  header: z.output<Schema>;
  body: string;
}

export type OldStageDefinition = OldDefinition<typeof OldStage> & { phase: string };

export interface OldMethod {
  stages: Map<string, OldStageDefinition>;
  scopes: Map<string, OldDefinition<typeof OldScope>>;
  agents: Map<string, OldDefinition<typeof OldAgent>>;
  /** The stages that each scope runs, as AI-DLC v2 last compiled or composed them. */
  grid: Map<string, string[]>;
  /** The stage and scope files whose front matter could not be read. */
  unreadable: string[];
}

export function readOldMethod(root: string): OldMethod {
  const unreadable: string[] = [];
  const read = <Schema extends z.ZodMiniType>(folder: string, schema: Schema, troubles = unreadable) =>
    HOST_FOLDERS.flatMap((host) => markdownIn(root, `${host}/${folder}`)).flatMap((file) => {
      const definition = definitionIn(root, file, schema);
      if (!definition) troubles.push(file);
      return definition ?? [];
    });
  const stemOf = (file: string) => posix.parse(file).name;
  const byName = <T>(all: T[], nameOf: (each: T) => string) =>
    new Map(all.flatMap((each) => [nameIn(nameOf(each))].flatMap((name) => (name ? [[name, each] as const] : []))));

  const stages = PHASES.flatMap((phase) =>
    read(`aidlc-common/stages/${phase}`, OldStage).map((stage) => ({ ...stage, phase })),
  ).sort((a, b) => (a.header.number ?? 9) - (b.header.number ?? 9));
  const grids = HOST_FOLDERS.flatMap((host) =>
    Object.entries(readJson(root, `${host}/tools/data/scope-grid.json`, Grid) ?? {}),
  );
  return {
    stages: byName(stages, ({ file, header }) => header.slug ?? stemOf(file)),
    scopes: byName(read("scopes", OldScope), ({ file, header }) => header.name ?? stemOf(file).replace(/^aidlc-/, "")),
    agents: byName(read("agents", OldAgent, []), ({ file, header }) => header.name ?? stemOf(file)),
    grid: new Map(
      [...byName(grids, ([name]) => name)].map(([name, [, { stages }]]) => [
        name,
        Object.keys(stages).filter((slug) => stages[slug] === "EXECUTE"),
      ]),
    ),
    unreadable,
  };
}

const markdownIn = (root: string, folder: string) =>
  peekFolder(root, folder)
    .filter(({ name }) => /\.md$/i.test(name) && !/^readme\./i.test(name))
    .map(({ name }) => `${folder}/${name}`);

function definitionIn<Schema extends z.ZodMiniType>(
  root: string,
  file: string,
  schema: Schema,
): OldDefinition<Schema> | undefined {
  const parts = splitFrontMatter(peekText(root, file, LIMITS.definitionFile) ?? "");
  if (!parts) return undefined;
  // AI-DLC v2 has a reader of its own, which takes the rest of a line as it stands, colons and all.
  const yaml = parts.yaml.replace(/^(\w+):[ \t]+([^\s"'[{>|].*)$/gm, (line, key, value) =>
    /: |^[`*@]/.test(value) ? `${key}: ${JSON.stringify(value.trim())}` : line,
  );
  try {
    return {
      file,
      header: schema.parse(yamlIn(yaml, { uniqueKeys: false })),
      body: parts.body.trim(),
    };
  } catch {
    return undefined;
  }
}
