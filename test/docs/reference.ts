// The parts of the manual that are written from the code.

import { allSchemas } from "../../engine/cli/commands/schema.ts";
import { groupedCommands } from "../../engine/cli/help.ts";
import { TOOLS } from "../../engine/mcp/tools.ts";

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (header, rows) => [row(header), `|${"---|".repeat(header.length)}`, ...rows.map(row)].join("\n");

function commands() {
  const formsOf = (name, { usage = "" }) => `aidlc ${name} ${usage}`.split("\n").map((form) => code(form.trim()));
  const sections = groupedCommands().map(([group, members]) => {
    const rows = members.map(([name, command]) => [formsOf(name, command).join("<br>"), command.summary]);
    return `## ${group}\n\n${table(["Command", "Does"], rows)}`;
  });
  return sections.join("\n\n");
}

/** A section stands for its keys. */
export const keysOf = ({ properties, required = [] }, prefix = "") =>
  Object.entries<{ properties }>(properties).flatMap(([key, schema]) =>
    schema.properties
      ? keysOf(schema, `${prefix}${key}.`)
      : { ...schema, key: prefix + key, isRequired: required.includes(key) },
  );

const TYPE_NAMES = { string: "text", boolean: "`true`, `false`", object: "map" };

function valuesOf({ type, items, enum: values, anyOf }) {
  if (anyOf) return anyOf.map(valuesOf).join(" or ");
  if (type === "array") return items.enum ? `list of ${valuesOf(items)}` : "list";
  return values?.map(code).join(", ") ?? TYPE_NAMES[type] ?? type;
}

function keys(name) {
  const defaultOf = ({ isRequired, default: value }) =>
    isRequired ? "required" : String(value ?? "") && code(String(value));
  const rows = keysOf(allSchemas()[name]).map((each) => [
    code(each.key),
    valuesOf(each),
    defaultOf(each),
    each.description ?? "",
  ]);
  return table(["Key", "Takes", "Default", "Meaning"], rows);
}

const tools = () =>
  table(
    ["Tool", "Arguments"],
    TOOLS.map(([name, { schema }]) => [code(name), Object.keys(schema.shape).map(code).join(", ")]),
  );

const GENERATED = /(?<=^<!-- generated: (\w+) -->\n).*?(?=^<!-- end -->)/gms;

export const regenerated = (text) =>
  text.replace(GENERATED, (_, name) => `\n${{ commands, tools }[name]?.() ?? keys(name)}\n\n`);
