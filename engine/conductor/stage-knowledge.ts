import { problemOf } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { isShipped } from "../../core/files/shipped.ts";
import { DEFAULT_SPACE } from "../../core/layout.ts";
import { KnowledgeConfig } from "../../core/model/config.ts";
import type { Stage } from "../../core/model/graph.ts";
import { PROVIDERS } from "../../core/model/terms.ts";
import { plural, shellWord } from "../../core/text/phrases.ts";
import { type Intent, progressOf } from "../../core/workflow/intent.ts";
import { loadCatalogue } from "../../knowledge/catalogue.ts";
import { offerKnowledge } from "../../knowledge/offer.ts";
import { warningsOf } from "../../knowledge/problems.ts";
import { recordUse } from "../../knowledge/usage.ts";

export interface StageKnowledge {
  /** The files to read, after the persona and before the earlier stages' outputs. */
  paths: string[];
  hints?: Record<string, string>;
  more?: string;
  warnings: string[];
}

/** A part of the stage's work: one unit of it, or what a sub-agent is briefed to do. */
export interface Subtask {
  agent?: string;
  task?: string;
  /** The bytes of the budget that requirements have taken. */
  spent?: number;
}

/** Knowledge only advises, so whatever goes wrong with it is a warning. */
export async function knowledgeForStage(
  root: string,
  intent: Intent,
  stage: Stage,
  { agent = stage.agent, task = "", spent = 0 }: Subtask = {},
): Promise<StageKnowledge> {
  const warnings: string[] = [];
  const warn = (consequence: string, error: unknown) => {
    const { message, fix } = problemOf(error);
    warnings.push(`${consequence}: ${message} ${fix}`);
  };
  const config = await loadConfig(root).then(
    ({ knowledge }) => knowledge,
    (error: unknown) => {
      warn("The knowledge settings are ignored", error);
      return KnowledgeConfig.parse({});
    },
  );

  try {
    const { space } = intent.ref;
    const catalogue = await loadCatalogue(root, space, config);
    const texts = [intent.request, progressOf(intent, stage.slug).revision ?? "", task];
    const offer = await offerKnowledge(catalogue, { agent, stage, task: texts }, config.budget - spent);
    const paths = offer.paths.filter((path) => !isForOtherCloud(path, intent));
    recordUse(root, intent.ref, "offered", paths);

    const inSpace = space === DEFAULT_SPACE ? "" : ` --space ${shellWord(space)}`;
    const more = `${plural(offer.omitted, "more file")}: search with \`aidlc knowledge search "<words>"${inSpace}\`.`;
    return {
      paths,
      hints:
        offer.hints &&
        Object.fromEntries(Object.entries(offer.hints).filter(([path]) => !isForOtherCloud(path, intent))),
      more: offer.omitted > 0 ? more : undefined,
      warnings: [...warnings, ...offer.warnings, ...warningsOf(catalogue.problems, `aidlc knowledge lint${inSpace}`)],
    };
  } catch (error) {
    warn("No knowledge is offered", error);
    return { paths: [], warnings };
  }
}

/** The library has a page named after each cloud provider, and a project that has chosen one needs only its own. */
const isForOtherCloud = (path: string, { facts }: Intent) =>
  isShipped(path) &&
  PROVIDERS.some((name) => facts?.provider && name !== facts.provider && path.endsWith(`/${name}.md`));
