// In the bundles, `z.object(...)` and the like return a recipe, which only records the arguments. zod's own schema is
// built from it when quick-parse.ts cannot answer. Building them all at start-up would put the approval hook and
// `report` over their budgets: docs/benchmark.md has the figures.
import type * as z from "zod/mini";
import { INVALID, quickParse, UNSURE } from "./quick-parse.ts";

type Maker = (...args: unknown[]) => z.ZodMiniType;

/**
 * Calls zod's function of that name, such as `coerce.string`. zod is loaded on the first call.
 * @public to scripts/deferred-zod.mjs
 */
export function callZod(name: string, args: readonly unknown[]): z.ZodMiniType {
  const make: Maker = name.split(".").reduce((owner, key) => owner[key], require("zod/mini"));
  return make(...args.map(built));
}

function built(value: unknown): unknown {
  if (value instanceof Recipe) return value.schema;
  if (Array.isArray(value)) return value.map(built);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value as object).map(([key, each]) => [key, built(each)]));
}

export type Shape = Record<string, Recipe>;

export class Recipe {
  declare readonly kind: string;
  declare readonly args: readonly unknown[];
  declare readonly checks: readonly Recipe[] | undefined;
  declare private made: z.ZodMiniType | undefined;

  constructor(kind: string, args: readonly unknown[], checks?: readonly Recipe[]) {
    this.kind = kind;
    this.args = args;
    this.checks = checks;
  }

  /** What zod makes of it. */
  get schema(): z.ZodMiniType {
    if (this.made) return this.made;
    const plain = callZod(this.kind, this.args);
    this.made = this.checks ? plain.check(...(this.checks.map(built) as z.core.$ZodCheck<unknown>[])) : plain;
    return this.made;
  }

  get _zod(): unknown {
    return this.schema._zod;
  }

  get def(): unknown {
    return this.schema.def;
  }

  get options(): unknown {
    return (this.schema as z.ZodMiniEnum).options;
  }

  get shape(): Shape {
    const [first, second] = this.args;
    if (!(first instanceof Recipe)) return first as Shape;
    if (this.kind === "extend") return { ...first.shape, ...(second as Shape) };
    return (this.schema as z.ZodMiniObject).shape as unknown as Shape;
  }

  check(...checks: Recipe[]): Recipe {
    return new Recipe(this.kind, this.args, [...(this.checks ?? []), ...checks]);
  }

  parse(input: unknown): unknown {
    const data = quickParse(this, input);
    return data === INVALID || data === UNSURE ? this.schema.parse(input) : data;
  }

  safeParse(input: unknown): { success: boolean; data?: unknown; error?: unknown } {
    const data = quickParse(this, input);
    if (data === UNSURE) return this.schema.safeParse(input);
    if (data !== INVALID) return { success: true, data };
    const byZod = () => this.schema.safeParse(input);
    return {
      success: false,
      get error() {
        return byZod().error;
      },
    };
  }
}
