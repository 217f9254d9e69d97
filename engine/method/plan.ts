import { compile, compileImported, type Preferences } from "../../core/compile.ts";
import { settingsOf } from "../../core/config.ts";
import type { Config } from "../../core/model/config.ts";
import type { Plan } from "../../core/model/events.ts";
import type { Graph } from "../../core/model/graph.ts";
import type { Route } from "../../core/model/route.ts";
import { layersIn } from "../../memory/rules/layers.ts";
import { loadMethod } from "../../protocols/load.ts";

/** Compiles a space's current method and rule layers, for one route or for every stage. */
export const compileSpace = (root: string, space: string, route: Route = {}, preferences: Preferences = {}): Graph =>
  (route.imported ? compileImported : compile)(loadMethod(root, space), layersIn(root, space), route, preferences);

export const planFor = (root: string, space: string, route: Route, config: Config): Plan => ({
  graph: compileSpace(root, space, route, config),
  settings: settingsOf(config),
  route,
});
