// All that others build on, as JSON Schemas, so that one comparison serves for everything.
import * as z from "zod/mini";
import { REPORTS } from "../../core/model/reports.ts";
import { allSchemas } from "../../engine/cli/commands/schema.ts";
import { COMMANDS } from "../../engine/cli/commands.ts";
import { CONDUCTOR_TOOLS, READING_TOOLS } from "../../engine/mcp/tools.ts";

function commandSchema({ flags = {}, words: [minItems, maxItems] = [0, 0], ...command }) {
  const typed = Object.entries(flags).map(([flag, kind]) => [
    `--${flag}`,
    { type: kind === "text" ? "string" : "boolean" },
  ]);
  return {
    properties: {
      prints: { const: "direct" in command ? "directive" : "report" },
      words: { type: "array", minItems, ...(Number.isFinite(maxItems) && { maxItems }) },
      ...Object.fromEntries(typed),
    },
  };
}

const isPrinted = (name) => name === "directive" || name === "graph" || name in REPORTS;
// A stored graph is read again by later releases.
const isAccepted = (name) => name === "graph" || !isPrinted(name);

/** `accepts` is what aidlc is given or has stored; `prints` is what others read. */
export function currentSurface() {
  const schemas = Object.entries(allSchemas());
  const named = (holds) => schemas.filter(([name]) => holds(name)).map(([name, json]) => [`schema ${name}`, json]);
  const surface = {
    accepts: Object.fromEntries([
      ...[...COMMANDS].map(([name, command]) => [`aidlc ${name}`, commandSchema(command)]),
      ...Object.entries({ ...CONDUCTOR_TOOLS, ...READING_TOOLS }).map(([name, { schema }]) => [
        `tool ${name}`,
        z.toJSONSchema(schema, { target: "draft-7" }),
      ]),
      ...named(isAccepted),
    ]),
    prints: Object.fromEntries(named(isPrinted)),
  };
  return JSON.parse(JSON.stringify(surface));
}
