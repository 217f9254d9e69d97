// Replaces each file named validators.ts by code that ajv generates from the zod schemas that the file exports.
// test/unit/validators.test.ts checks that the generated code and zod give the same answers.
import { createRequire } from "node:module";
import { relative } from "node:path";
import { _, Ajv, stringify } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { evaluate } from "./evaluate.mjs";

/** The same copy of zod that `evaluate` loads. */
const z = createRequire(import.meta.url)("zod/mini");

const SCALARS = ["string", "number", "boolean", "literal", "enum"];
const PLAIN_TYPES = [...SCALARS, "unknown", "array", "tuple", "optional", "nullable", "default", "prefault"];

/** zod leaves some things out of a JSON Schema without a word, such as a `refine`, so only what is named here passes. */
function isExpressible(def) {
  const isPattern = ({ _zod }) => _zod.def.format === "regex" && !_zod.def.pattern.flags;
  if (def.coerce || def.format || !(def.checks ?? []).every(isPattern)) return false;
  switch (def.type) {
    case "object":
      return !def.catchall;
    case "record":
      return def.keyType.def.type === "string" && !def.keyType.def.checks?.length;
    case "union":
      // An object that failed as one option would reach the next without the keys that the first does not know.
      return def.discriminator || def.options.every((option) => SCALARS.includes(option.def.type));
    case "catch":
      return def.innerType.def.type === "optional" && def.catchValue() === undefined;
    default:
      return PLAIN_TYPES.includes(def.type);
  }
}

const placeOf = ({ parentData, parentDataProperty }) => _`${parentData}[${parentDataProperty}]`;

/** A keyword that puts `expression` in the place of the value, before ajv looks inside it. */
const replacing = (keyword, expression, where) => ({
  keyword,
  ...where,
  modifying: true,
  code: ({ gen, data, schema, it }) => gen.assign(data, _`${placeOf(it)} = ${expression(data, schema)}`),
});

/**
 * zod returns a copy, with its keys in the schema's order. ajv's `removeAdditional` and `useDefaults` would change the
 * input and keep its order, so these keywords make the copy, and ajv then validates that.
 */
const FIRST_IN_OBJECT = { type: "object", before: "maxProperties" };
const KEYWORDS = [
  replacing("copyKeys", (data, lists) => _`withKeys(${data}, ...${stringify(lists)})`, FIRST_IN_OBJECT),
  replacing("copyRecord", (data) => _`(({ __proto__, ...copy }) => copy)(${data})`, FIRST_IN_OBJECT),
  replacing("copyItems", (data) => _`${data}.slice()`, { type: "array", before: "maxItems" }),
  // For a `z.catch`, whose value counts as absent if it is of the wrong type.
  { keyword: "discard", modifying: true, code: ({ gen, it }) => gen.assign(placeOf(it), _`undefined`) },
];

function addKeywords({ zodSchema: { def }, jsonSchema: json, path }) {
  if (!isExpressible(def)) throw new Error(`JSON Schema cannot express the ${def.type} at /${path.join("/")}.`);
  if (def.type === "object") {
    const defaults = Object.entries(def.shape)
      .map(([key, field]) => [key, field.safeParse(undefined).data])
      .filter(([, value]) => value !== undefined);
    json.copyKeys = [Object.keys(def.shape), ...(defaults.length > 0 ? [Object.fromEntries(defaults)] : [])];
  }
  if (def.type === "record") Object.assign(json, { copyRecord: true, propertyNames: undefined });
  if (def.type === "array" || def.type === "tuple") json.copyItems = true;
  if (def.discriminator) Object.assign(json, { type: "object", discriminator: { propertyName: def.discriminator } });
  if (def.type === "catch") {
    const inner = { ...json };
    for (const key of Object.keys(json)) delete json[key];
    Object.assign(json, { if: inner, else: { discard: true } });
  }
}

/** Inside an `if`, ajv generates no code that describes errors, which would be most of it. */
const withoutErrors = (json) => ({ if: json, else: false });

/** The text of a module that exports the schema as `validator`. */
export function validatorCode(schema) {
  const conversion = { target: "draft-7", io: "input", reused: "ref", override: addKeywords };
  const { $schema, definitions = {}, ...json } = z.toJSONSchema(schema, conversion);
  const ajv = new Ajv({
    code: { source: true, esm: true },
    keywords: KEYWORDS,
    discriminator: true,
    messages: false,
    // A call is longer than the check of a scalar or of a list of scalars.
    inlineRefs: 8,
    meta: false,
    validateSchema: false,
    strictTypes: false,
    unicodeRegExp: false,
  });
  const shared = Object.entries(definitions).map(([name, each]) => [
    name,
    each.type === "object" ? withoutErrors(each) : each,
  ]);
  const validate = ajv.compile({ ...withoutErrors(json), definitions: Object.fromEntries(shared) });
  return `import { fromAjv, withKeys } from "./scripts/validator-runtime.mjs";
    ${standaloneCode(ajv, validate)}
    export const validator = /* @__PURE__ */ fromAjv(validate);`;
}

/** An esbuild plugin. Each validator becomes a module of its own, so that an entry leaves out those that it never uses. */
export function generatedValidators(root) {
  const [indexes, modules] = [new Map(), new Map()];
  async function indexOf(file) {
    const schemas = await evaluate(root, `export * from ${JSON.stringify(file)};`);
    const lines = Object.entries(schemas).map(([name, schema]) => {
      const id = `validator:${relative(root, file).replaceAll("\\", "/")}/${name}`;
      try {
        modules.set(id, validatorCode(schema));
      } catch (error) {
        throw new Error(`${name} in ${file} cannot become a validator: ${error.message}`);
      }
      return `export { validator as ${name} } from ${JSON.stringify(id)};`;
    });
    return lines.join("\n");
  }
  return {
    name: "generated-validators",
    setup(bundler) {
      bundler.onLoad({ filter: /[\\/]validators\.ts$/ }, async ({ path }) => {
        if (!indexes.has(path)) indexes.set(path, indexOf(path));
        return { contents: await indexes.get(path) };
      });
      bundler.onResolve({ filter: /^validator:/ }, ({ path }) => ({ path, namespace: "ajv", sideEffects: false }));
      bundler.onLoad({ filter: /./, namespace: "ajv" }, ({ path }) => ({
        contents: modules.get(path),
        resolveDir: root,
      }));
    },
  };
}
