// JSON edits that only insert or only delete, so that one undoes the other. The library's `modify` reformats too much.

import { applyEdits, createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { eolOf, withEol } from "../../../core/text/encoding.ts";
import type { JsonPath } from "./resources.ts";

export const treeOf = (text: string): Node | undefined => parseTree(text, [], { allowTrailingComma: true });

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, path);
}

const endOf = (node: Node) => node.offset + node.length;
const sourceOf = (text: string, node: Node) => text.slice(node.offset, endOf(node));
const indentationAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds `value` under a new key, or as the last item if the path ends in -1. Missing parents are created. */
export function insert(text: string, path: JsonPath, value: unknown): string {
  const eol = eolOf(text);
  if (!treeOf(text)) return insert(`${text}${/[^\n]$/.test(text) ? eol : ""}{}${eol}`, path, value);
  const [above, key] = [path.slice(0, -1), path.at(-1) ?? -1];
  const container = nodeAt(text, above);
  if (!container) return insert(text, above, key === -1 ? [value] : { [key]: value });

  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const offset = text.slice(0, close).trimEnd().length;
  const isOneLine = !sourceOf(text, container).includes("\n");
  const label = key === -1 ? "" : `${JSON.stringify(key)}: `;
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentationAt(text, container.offset);
  const inner =
    last && text.slice(container.offset, last.offset).includes("\n") ? indentationAt(text, last.offset) : outer + unit;
  const member =
    last && isOneLine && container.parent
      ? ` ${label}${JSON.stringify(value)}`
      : withEol(`\n${label}${JSON.stringify(value, null, unit)}`, eol + inner);

  if (!last) return text.slice(0, offset) + member + (isOneLine ? eol + outer : "") + text.slice(offset);
  if (commaAfter(text, last)) return `${text.slice(0, offset)}${member},${text.slice(offset)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), offset)}${member}${text.slice(offset)}`;
}

const isBlank = (text: string, node: Node | undefined) => !!node && /^[{[]\s*[}\]]$/.test(sourceOf(text, node));

/** Deletes the value at `path`, and every list or object that this leaves with nothing in it, not even a comment. */
export function erase(text: string, path: JsonPath): string {
  const node = nodeAt(text, path);
  if (!node) return text;
  if (path.length === 0) return text.slice(0, node.offset) + text.slice(endOf(node)).replace(/^\r?\n/, "");

  const member = node.parent?.type === "property" ? node.parent : node;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const before = text.slice(0, member.offset).trimEnd();
  // The line break after a comment must stay, unless another one follows.
  const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(member)));
  const start =
    endsLine || !/\/\/[^\n]*$/.test(before.replace(/"(?:[^"\\\n]|\\.)*"/g, "")) ? before.length : member.offset;
  const erased = applyEdits(text, [
    { offset: start, length: endOf(member) - start, content: "" },
    ...(comma ? [{ offset: comma, length: 1, content: "" }] : []),
  ]);
  return isBlank(erased, nodeAt(erased, path.slice(0, -1))) ? erase(erased, path.slice(0, -1)) : erased;
}

/** Replaces the value at `path` where it stands. */
export function replace(text: string, path: JsonPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (!node) return text;
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const source = withEol(JSON.stringify(value, null, unit), eolOf(text) + indentationAt(text, node.offset));
  return text.slice(0, node.offset) + source + text.slice(endOf(node));
}
