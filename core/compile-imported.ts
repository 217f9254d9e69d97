import { compile, type Preferences } from "./compile.ts";
import type { Graph, Phase, RuleLayer } from "./model/graph.ts";
import { type Definition, type Method, ScopeHeader, StageHeader } from "./model/method.ts";
import type { Route } from "./model/route.ts";
import { withImportedOutputs } from "./workflow/imported.ts";

/** The stage that does today what one of state version 7 did under another name. */
export const successorOf = (slug: string): string => (slug === "application-design" ? "domain-design" : slug);

export const FALLBACK_AGENT = "aidlc-developer-agent";

/** A definition that is not, or not yet, on disk. */
export function definitionOf<Header>(name: string, file: string, header: Header, body = ""): Definition<Header> {
  return { name, file, shipped: false, header, body, lineOf: () => 1 };
}

/** The graph of an imported intent: its own stages, under their old names, as today's method runs them. */
export function compileImported(
  method: Method,
  layersOf: (phase: Phase) => RuleLayer[],
  route: Route,
  preferences: Preferences,
): Graph {
  const { scope = "custom", imported = [] } = route;
  const stages = new Map(method.stages);
  for (const { slug, phase } of imported.filter(({ slug }) => !stages.has(slug))) {
    // One that nothing defines is out of the intent's scope: only its name is shown.
    const like =
      stages.get(successorOf(slug)) ?? definitionOf(slug, "", StageHeader.parse({ phase, agent: FALLBACK_AGENT }));
    stages.set(slug, { ...like, name: slug });
  }
  const header = ScopeHeader.parse({ stages: imported.map(({ slug }) => slug) });
  const scopes = new Map(method.scopes).set(scope, definitionOf(scope, "", header));
  const graph = compile({ ...method, stages, scopes }, layersOf, { ...route, scope }, preferences);
  return {
    ...graph,
    stages: graph.stages.map((stage) => {
      const written = imported.find(({ slug }) => slug === stage.slug)?.written;
      return written ? { ...withImportedOutputs(stage, written), per_unit: undefined } : stage;
    }),
  };
}
