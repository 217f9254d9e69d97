// Reads the JSON that aidlc stored or that a host sent, and gives exactly what zod would give. It knows only the plain
// kinds of schema. zod itself takes every other kind, all YAML that people write, and every error message.
// test/unit/quick-parse.test.ts compares the two on the project's schemas.
import type { Recipe, Shape } from "./recipe.ts";

export const INVALID = Symbol("invalid");
export const UNSURE = Symbol("unsure");

type Fields = Record<string, unknown>;

const failed = (result: unknown) => result === INVALID || result === UNSURE;
const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The parsed value, or `INVALID` if zod would refuse the input, or `UNSURE` if zod has to be asked. */
export function quickParse(recipe: Recipe, input: unknown): unknown {
  const value = unchecked(recipe, input);
  return !recipe.checks || failed(value) || recipe.checks.every((check) => passes(check, value)) ? value : UNSURE;
}

function unchecked(recipe: Recipe, input: unknown): unknown {
  // A field taken from a schema that zod has built is no recipe.
  if (!recipe.args) return UNSURE;
  const first = recipe.args[0];
  const second = recipe.args[1];
  const inner = first as Recipe;
  switch (recipe.kind) {
    case "string":
    case "boolean":
      return typeof input === recipe.kind ? input : INVALID;
    case "number":
      return Number.isFinite(input) ? input : INVALID;
    case "optional":
      if (input !== undefined) return quickParse(inner, input);
      return mayHaveDefault(inner) ? UNSURE : undefined;
    case "object":
      return objectOf(recipe.shape, input);
    case "extend":
      return inner.kind === "object" && !inner.checks ? objectOf(recipe.shape, input) : UNSURE;
    case "array":
      return Array.isArray(input) ? itemsOf(input, inner) : INVALID;
    case "tuple":
      if (second || !Array.isArray(input) || input.length !== (first as Recipe[]).length) return UNSURE;
      return itemsOf(input, first as Recipe[]);
    case "record":
      return recordOf(inner, second as Recipe, input);
    case "literal":
      return Array.isArray(first) ? UNSURE : input === first ? input : INVALID;
    case "enum":
      return Array.isArray(first) ? (first.includes(input) ? input : INVALID) : UNSURE;
    case "nullable":
      return input === null ? null : quickParse(inner, input);
    case "unknown":
      return input;
    case "_default": {
      const value = input === undefined ? undefined : quickParse(inner, input);
      return value === undefined ? copyOf(second) : value;
    }
    case "prefault":
      return quickParse(inner, input === undefined ? copyOf(second) : input);
    case "catch": {
      const value = quickParse(inner, input);
      return value !== INVALID ? value : typeof second === "function" ? UNSURE : second;
    }
    case "union":
      return firstFit(first as Recipe[], input);
    case "discriminatedUnion":
      return isObject(input) ? variantOf(first as string, second as Recipe[], input) : INVALID;
    case "custom":
      return !first || (first as (value: unknown) => unknown)(input) ? input : INVALID;
    default:
      return UNSURE;
  }
}

function passes({ kind, args }: Recipe, value: unknown): boolean {
  if (kind === "regex") return typeof value === "string" && value.search(args[0] as RegExp) >= 0;
  return kind === "refine" && Boolean((args[0] as (value: unknown) => unknown)(value));
}

const copyOf = (value: unknown): unknown =>
  typeof value === "function" ? value() : Array.isArray(value) ? [...value] : isObject(value) ? { ...value } : value;

/** The kinds that have no value to give for a missing key. */
const REQUIRED = new Set(
  "string number boolean literal enum unknown custom object extend array tuple record".split(" "),
);

function mayHaveDefault({ kind, args }: Recipe): boolean {
  if (REQUIRED.has(kind)) return false;
  if (kind === "union" || kind === "discriminatedUnion") return args.find(Array.isArray)?.some(mayHaveDefault) ?? true;
  return ["optional", "nullable", "catch"].includes(kind) ? mayHaveDefault(args[0] as Recipe) : true;
}

/** The value for a key that the input lacks. With `undefined`, the key is left out. */
function missing(recipe: Recipe): unknown {
  const { kind } = recipe;
  if (kind === "optional" || kind === "catch" || kind === "_default" || kind === "prefault") {
    const inner = (recipe.args[0] as Recipe).kind;
    if (kind === "catch" && inner !== "optional" && !REQUIRED.has(inner)) return UNSURE;
    const value = quickParse(recipe, undefined);
    return value === undefined && kind !== "optional" && kind !== "catch" ? UNSURE : value;
  }
  return REQUIRED.has(kind) ? INVALID : UNSURE;
}

function objectOf(shape: Shape, input: unknown): unknown {
  if (!isObject(input)) return INVALID;
  const output: Fields = {};
  for (const key in shape) {
    const isGiven = key in input;
    const value = isGiven ? quickParse(shape[key] as Recipe, input[key]) : missing(shape[key] as Recipe);
    if (value === INVALID || value === UNSURE) return value;
    if (isGiven || value !== undefined) output[key] = value;
  }
  return output;
}

function itemsOf(input: unknown[], recipes: Recipe | Recipe[]): unknown {
  const output: unknown[] = [];
  for (let index = 0; index < input.length; index++) {
    const value = quickParse(Array.isArray(recipes) ? (recipes[index] as Recipe) : recipes, input[index]);
    if (value === INVALID || value === UNSURE) return value;
    output.push(value);
  }
  return output;
}

function recordOf(keys: Recipe, values: Recipe, input: unknown): unknown {
  if (!isObject(input)) return INVALID;
  if (keys.kind !== "string" || keys.checks || Object.getPrototypeOf(input) !== Object.prototype) return UNSURE;
  const output: Fields = {};
  for (const key in input) {
    const value = key === "__proto__" ? UNSURE : quickParse(values, input[key]);
    if (failed(value)) return value;
    output[key] = value;
  }
  return output;
}

function firstFit(options: Recipe[], input: unknown): unknown {
  for (const option of options) {
    const value = quickParse(option, input);
    if (value !== INVALID) return value;
  }
  return INVALID;
}

function variantOf(tag: string, variants: Recipe[], input: Fields): unknown {
  for (const variant of variants) {
    const field = variant.kind === "object" ? variant.shape[tag] : undefined;
    if (field?.kind === "literal" && field.args[0] === input[tag]) return quickParse(variant, input);
  }
  return UNSURE;
}
