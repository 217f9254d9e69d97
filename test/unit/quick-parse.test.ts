// The bundles parse sound data without zod. Here the project's schemas are built as there, and zod is the judge.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { INVALID, quickParse, UNSURE } from "../../core/schema/quick-parse.ts";
import { Recipe } from "../../core/schema/recipe.ts";

vi.mock("zod/mini", async (original) => {
  const { Recipe } = await import("../../core/schema/recipe.ts");
  const standIns = (module, prefix = "") =>
    Object.fromEntries(Object.keys(module).map((name) => [name, (...args) => new Recipe(prefix + name, args)]));
  const zod = await original<typeof import("zod/mini")>();
  return { ...standIns(zod), coerce: standIns(zod.coerce, "coerce.") };
});

const z = await import("zod/mini");
const { maybe } = await import("../../protocols/hosts/hook-input.ts");
const modules = await Promise.all([
  import("../../core/model/checks.ts"),
  import("../../core/model/config.ts"),
  import("../../core/model/directives.ts"),
  import("../../core/model/events.ts"),
  import("../../core/model/method.ts"),
  import("../../memory/lessons/entry.ts"),
  import("../../memory/sessions/session.ts"),
]);
const RARER_FORMS = z.object({
  maybe: maybe(z.array(z.unknown())),
  caught: z.catch(z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) })]), []),
  filled: z.optional(z._default(z.number(), 1)),
  extended: z.extend(z.object({ a: z.nullable(z.string()) }), { b: z.custom(Array.isArray) }),
});
const SCHEMAS = [...modules, { RARER_FORMS }]
  .flatMap((module) => Object.entries<unknown>(module))
  .filter((entry): entry is [string, Recipe] => entry[1] instanceof Recipe);

const odd = fc.constantFrom<unknown>(
  ...[undefined, null, true, 0, -1, 1e6, Number.NaN, "", " x ", "7", [], ["a"], {}],
  JSON.parse('{"__proto__":{"a":1}}'),
);
const word = fc.constantFrom("a", "fix", "a".repeat(40), "Main ");

/** Values of about the right shape, with something else here and there. */
const near = (recipe) => fc.oneof({ arbitrary: fitting(recipe), weight: 40 }, odd);

function fitting(recipe) {
  const [first, second] = recipe.args;
  if (/object$|^extend$/i.test(recipe.kind)) {
    const fields = Object.entries(recipe.shape).map(([key, each]) => [key, near(each)]);
    const requiredKeys = fields.map(([key]) => key).filter((key) => !/opt|def|pref|catch/.test(recipe.shape[key].kind));
    const whole = fc.record(Object.fromEntries(fields), { requiredKeys, noNullPrototype: true });
    const altered = fc.tuple(whole, fc.nat(), fc.boolean()).map(([value, index, extra]) => {
      const kept = Object.entries(value).filter((_, at, all) => at !== index % all.length);
      return extra ? { ...value, extra: 1 } : Object.fromEntries(kept);
    });
    return fc.oneof({ arbitrary: whole, weight: 10 }, altered);
  }
  switch (recipe.kind) {
    case "array":
      return fc.array(near(first), { maxLength: 2 });
    case "tuple":
      return fc.tuple(...first.map(near));
    case "record":
      return fc.dictionary(word, near(second), { maxKeys: 2, noNullPrototype: true });
    case "union":
    case "discriminatedUnion":
      return fc.oneof(...recipe.args.find(Array.isArray).map(near));
    case "pipe":
      return near(first.kind === "transform" ? second : first);
    case "literal":
    case "enum":
      return fc.constantFrom(...[first].flat());
    case "boolean":
      return fc.boolean();
    case "custom":
      return fc.constant([]);
    default:
      return first instanceof Recipe ? near(first) : /number/.test(recipe.kind) ? fc.constantFrom(1, 600) : word;
  }
}

test("whenever the quick parser answers, zod gives the same answer", () => {
  const counts = { accepted: 0, refused: 0, unsure: 0 };
  for (const [name, recipe] of SCHEMAS) {
    for (const input of fc.sample(near(recipe), { seed: 12, numRuns: 150 })) {
      const [quick, { success, data }] = [quickParse(recipe, input), recipe.schema.safeParse(input)];
      counts[quick === UNSURE ? "unsure" : quick === INVALID ? "refused" : "accepted"]++;
      if (quick === UNSURE) continue;
      const label = `${name} on ${JSON.stringify(input)}`;
      expect(quick, label).toStrictEqual(success ? data : INVALID);
      // Digests depend on the order of keys.
      if (success) expect(JSON.stringify(quick), label).toBe(JSON.stringify(data));
    }
  }
  expect(counts.accepted).toBeGreaterThan(2000);
  expect(counts.refused).toBeGreaterThan(300);
});

test("a refusal carries zod's own issues, and a default is never shared", () => {
  const schema = z.object({ name: z.string(), tags: z._default(z.array(z.string()), []) });
  expect(schema.safeParse({ name: 1 }).error?.issues).toMatchObject([{ code: "invalid_type", path: ["name"] }]);
  schema.parse({ name: "a" }).tags.push("changed");
  expect(schema.parse({ name: "a" })).toEqual({ name: "a", tags: [] });
});
