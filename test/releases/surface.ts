// All that others build on, as JSON Schemas, so that one comparison serves for everything.
import * as z from "zod/mini";
import { COMMANDS } from "../../core/commands.ts";
import { REPORTS } from "../../core/model/reports.ts";
import { isConductorVerb } from "../../core/model/verbs.ts";
import { allSchemas } from "../../engine/cli/commands/schema.ts";
import { TOOLS } from "../../engine/mcp/tools.ts";

function commandSchema(name, { flags = {}, words: [minItems, maxItems] = [0, 0] }) {
  const typed = Object.entries(flags).map(([flag, kind]) => [
    `--${flag}`,
    { type: kind === "switch" ? "boolean" : "string" },
  ]);
  return {
    properties: {
      prints: { const: isConductorVerb(name) ? "directive" : "report" },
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
      ...[...COMMANDS].map(([name, command]) => [`aidlc ${name}`, commandSchema(name, command)]),
      ...TOOLS.map(([name, { schema }]) => [`tool ${name}`, z.toJSONSchema(schema, { target: "draft-7" })]),
      ...named(isAccepted),
    ]),
    prints: Object.fromEntries(named(isPrinted)),
  };
  return JSON.parse(JSON.stringify(surface));
}
