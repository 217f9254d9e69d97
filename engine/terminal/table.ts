import { screenOf } from "./screen.ts";
import { padded, reflowed, widthOf, wrapped } from "./width.ts";

const NARROWEST_LAST_COLUMN = 22;

/** Columns padded to their widest cell. On a narrow terminal the last one wraps, or else each row becomes a paragraph. */
export function table(rows: readonly (readonly string[])[], indentation = "", { columns } = screenOf()): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
    });
  }
  const last = widths.findLastIndex(Boolean);
  const margin = widths.slice(0, last).reduce((sum, width) => sum + width + 2, indentation.length);
  const room = columns - margin;

  const aligned = (row: readonly string[]) => {
    const first = row.slice(0, last).map((cell, column) => `${padded(cell, widths[column] ?? 0)}  `);
    return `${indentation}${first.join("")}${wrapped(row[last] ?? "", room).join(`\n${" ".repeat(margin)}`)}`.trimEnd();
  };
  const stacked = (row: readonly string[]) => reflowed(indentation + row.filter(Boolean).join("  "), columns, "    ");
  return rows.map(room >= Math.min(widths[last] ?? 0, NARROWEST_LAST_COLUMN) ? aligned : stacked).join("\n");
}
