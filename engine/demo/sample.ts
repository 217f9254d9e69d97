// The demo's repository: a small library with a real bug, its team's rules, and what the scripted agent writes.
import { DEFAULT_SPACE, memoryDir } from "../../core/layout.ts";

export const REQUEST = "fix the off-by-one in pagination";
export const SOURCE_FILE = "src/paginate.js";
export const BUG = "page * size";
export const FIX = "(page - 1) * size";

const source = (start: string) => `/** The items on one page. Pages count from 1. */
export function paginate(items, page, size) {
  const start = ${start};
  return items.slice(start, start + size);
}
`;

export const FIXED_SOURCE = source(FIX);

const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { paginate } from "../${SOURCE_FILE}";

const letters = ["a", "b", "c", "d", "e"];

test("the first page starts with the first item", () => {
  assert.deepEqual(paginate(letters, 1, 2), ["a", "b"]);
});

test("a page past the end is empty", () => {
  assert.deepEqual(paginate(letters, 9, 2), []);
});
`;

const OWNERS = ["account", "customer", "order", "partner", "product", "region", "store", "supplier", "warehouse"];
const LISTS = ["alerts", "comments", "contacts", "documents", "events", "exports", "invoices", "labels", "notes"];

const endpointRules = (owner: string, list: string) => `## GET /${owner}s/{id}/${list}

- Pages count from 1, and page 1 starts with the oldest of the ${owner}'s ${list}.
- A page past the end is an empty list with status 200, because clients read until they get one.
- Return at most 100 ${list} on a page, and refuse a larger size instead of cutting it down.
- Show only the ${list} that the caller may read, and count the total after that filter.
- Never rename or remove a field of the response: released clients depend on each of them.
- Log the ${owner}'s id and the page number, never the content of the ${list}.
`;

/** These rules are long on purpose, because rules that fit one message would not show delivery in parts. */
const projectRules = () =>
  ["# Project rules\n", ...OWNERS.flatMap((owner) => LISTS.map((list) => endpointRules(owner, list)))].join("\n");

const MEMORY = memoryDir(DEFAULT_SPACE);
const MANIFEST = { name: "shop", private: true, type: "module", scripts: { test: "node --test" } };

export const sampleCode = (): Record<string, string> => ({
  "package.json": `${JSON.stringify(MANIFEST, null, 2)}\n`,
  [SOURCE_FILE]: source(BUG),
  "test/paginate.test.js": TESTS,
});

export const sampleRules = (): Record<string, string> => ({
  [`${MEMORY}/team.md`]: "# Team rules\n\n- Every bug fix comes with a regression test, because we release daily.\n",
  [`${MEMORY}/project.md`]: projectRules(),
  [`${MEMORY}/phases/construction.md`]: "# Construction rules\n\n- Keep the signature of every exported function.\n",
});

export const diagnosis = (testResult: string): string => `# Diagnosis

- **Symptom**: page 1 of a, b, c, d, e with size 2 should be a, b, and is c, d.
- **Cause**: \`${SOURCE_FILE}:3\` starts at \`${BUG}\`, as if pages counted from 0.
- **Failing test**: "the first page starts with the first item". \`node --test\`: ${testResult}.
- **Proposed fix**: start at \`${FIX}\`.
`;

export const fixNote = (testResult: string): string => `# Fix

- **Change**: a page starts at \`${FIX}\`, so page 1 starts with the first item.
- **Proof**: \`node --test\`: ${testResult}.
`;
