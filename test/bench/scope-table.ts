// The table of scopes in docs/method.md, from the shipped method.
import { fileURLToPath } from "node:url";
import { compileSpace } from "../../engine/method/plan.ts";
import { loadMethod } from "../../protocols/load.ts";

export const METHOD_PAGE = fileURLToPath(new URL("../../docs/method.md", import.meta.url));

/** Each row up to its last cell, the bytes, which takes a whole run to measure. Smallest first. */
export function scopeRows(root: string) {
  const rows = [...loadMethod(root, "default").scopes.values()].map(({ name, body }) => {
    const { stages, depth } = compileSpace(root, "default", { scope: name });
    const count = (holds) => stages.filter(holds).length;
    const worked = count(({ mode }) => mode !== "engine");
    const cells = [
      `\`${name}\``,
      body.trim(),
      worked,
      count(({ gate }) => gate),
      count(({ reviewer }) => reviewer),
      depth,
    ];
    return { name, worked, start: `| ${cells.join(" | ")} |` };
  });
  return rows.sort((a, b) => a.worked - b.worked);
}
