// Requirements and deltas in OpenSpec's form, written briefly.

/** `scenarios` gives each one's outcome by its name. */
export const requirement = (name, statement, scenarios: Record<string, string> = { Usual: "it holds" }) =>
  [
    `### Requirement: ${name}\n${statement}`,
    ...Object.entries(scenarios).map(
      ([title, outcome]) => `#### Scenario: ${title}\n- **WHEN** ${title.toLowerCase()}\n- **THEN** ${outcome}`,
    ),
  ].join("\n\n");

export const specFile = (name, ...requirements) =>
  `# ${name} Specification\n\n## Purpose\nWhat the shop does about ${name}, as its customers and its staff see it.\n\n## Requirements\n\n${requirements.join("\n\n")}\n`;

/** `kind` is such as `ADDED`. In an intent's document, `capability` follows it. */
export const section = (kind, capability, ...blocks) =>
  `## ${kind} Requirements${capability ? `: ${capability}` : ""}\n\n${blocks.join("\n\n")}\n\n`;

export const renaming = (from, to) => `- FROM: \`### Requirement: ${from}\`\n- TO: \`### Requirement: ${to}\``;

export const coupon = (percent, name = "Coupon discount", more = {}) =>
  requirement(name, `A coupon SHALL take ${percent}% off the total.`, {
    "One coupon": `100 becomes ${100 - percent}`,
    ...more,
  });

export const couponCode = (percent) => `export const total = (price) => price - (price * ${percent}) / 100;\n`;

export const couponTest = (title, percent) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { total } from "../src/coupon.js";\n\ntest("${title}", () => {\n  assert.strictEqual(total(100), ${100 - percent});\n});\n`;
