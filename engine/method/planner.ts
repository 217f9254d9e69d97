// Plans a piece of work, less the stages that the repository shows to be pointless for it.
import { compile } from "../../core/compile.ts";
import { settingsOf } from "../../core/config.ts";
import type { Config } from "../../core/model/config.ts";
import type { Plan } from "../../core/model/events.ts";
import type { Method } from "../../core/model/method.ts";
import type { Route } from "../../core/model/route.ts";
import { planWithout } from "../../core/workflow/replan.ts";
import { layersIn } from "../../memory/rules/layers.ts";
import { loadMethod } from "../../protocols/load.ts";
import type { Workspace } from "./workspace.ts";

/** A request that speaks of a release may be the one that sets it up. */
const WANTS_RELEASE = /\b(?:deploy|release|publish|ship|production|staging|host)|デプロイ|リリース|本番|公開/i;

/** Reads the method and looks at the project once, however many routes it is asked to plan. */
export class Planner {
  readonly method: Method;
  /** Set once a plan has needed it. */
  workspace?: Workspace;

  constructor(
    private readonly root: string,
    private readonly work: { space: string; request: string },
    private readonly config: Config,
  ) {
    this.method = loadMethod(root, work.space);
  }

  async plan(route: Route): Promise<Plan> {
    const graph = compile(this.method, layersIn(this.root, this.work.space), route, this.config);
    const plan = { graph, settings: settingsOf(this.config), route };
    const hasEngineStage = graph.stages.some(({ mode }) => mode === "engine");
    return this.withoutRelease(hasEngineStage ? await this.withoutNeedlessSurvey(plan) : plan);
  }

  /** A project with no code yet shows nothing either way, so it keeps the stages of its release. */
  async withoutRelease(plan: Plan): Promise<Plan> {
    const { scope = "", add = [] } = plan.route;
    const stages = this.method.scopes.get(scope)?.header.if_deployed.filter((slug) => !add.includes(slug)) ?? [];
    if (stages.length === 0 || WANTS_RELEASE.test(this.work.request)) return plan;
    const { packages, isDeployed } = await this.look();
    if (isDeployed || packages.size === 0) return plan;
    return stages.reduce((less, slug) => planWithout(less, slug, "the repository shows no deployment"), plan);
  }

  private async withoutNeedlessSurvey(plan: Plan): Promise<Plan> {
    const { packages } = await this.look();
    const stage = plan.graph.stages.find(({ codebase }) => codebase);
    if (!stage) return plan;
    if (packages.size === 0) return planWithout(plan, stage.slug, "there is no code yet");
    const { surveyFor } = await import("./survey.ts");
    const isCurrent = surveyFor(this.root, this.work.space, [...packages.keys()], this.work.request).length === 0;
    return isCurrent ? planWithout(plan, stage.slug, "the notes on the code are up to date") : plan;
  }

  private async look(): Promise<Workspace> {
    this.workspace ??= (await import("./workspace.ts")).detectWorkspace(this.root);
    return this.workspace;
  }
}
