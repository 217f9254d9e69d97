// What the code from validators.mjs calls when it runs.

/** Makes a `Validator` of ajv's function, which leaves its result in the place where it is told that the input lies. */
export function fromAjv(validate) {
  const safeParse = (input) => {
    const result = { success: true, data: input };
    return validate(input, { parentData: result, parentDataProperty: "data" }) ? result : { success: false };
  };
  const parse = (input) => {
    const result = safeParse(input);
    if (!result.success) throw new Error("The data does not have the expected form.");
    return result.data;
  };
  return { parse, safeParse };
}

/** A copy with only `keys`, in that order, as zod makes it. Digests in logs depend on the order. */
export function withKeys(input, keys, defaults) {
  const copy = {};
  for (const key of keys) {
    const value = input[key] === undefined ? defaults?.[key] : input[key];
    if (value !== undefined || key in input) copy[key] = value;
  }
  return copy;
}
