import turndown from "turndown";
import { markdownTable } from "./table.ts";

/** As much of the DOM as the rules use. */
interface Element {
  nodeName: string;
  textContent: string;
  innerHTML: string;
  parentNode: Element | null;
  childNodes: ArrayLike<Element>;
  rows: ArrayLike<{ cells: ArrayLike<Element> }>;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null | undefined;
}

// The bundle holds the library's ES build, whose class arrives one `default` deeper than under Node.
const TurndownService = (turndown as { default?: typeof turndown }).default ?? turndown;

const NOT_CONTENT = /^(?:head|title|script|style|noscript|template|nav|svg|iframe|button)$/i;
const HEADING = /^H[1-6]$/;
const WIDEST_SPAN = 50;

export function htmlToMarkdown(html: string): string {
  const service = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  const escapeAll = service.escape.bind(service);
  // An underscore inside a word is no emphasis, and `max\_age` would no longer be found as `max_age`.
  service.escape = (text) =>
    escapeAll(text)
      .replace(/(?<=[A-Za-z0-9])\\_(?=[A-Za-z0-9])/g, "_")
      .replaceAll("<!--", "\\<!--");
  const rule = (name: string, filter: (node: Element) => unknown, write: (content: string, node: Element) => string) =>
    service.addRule(name, {
      filter: (node) => Boolean(filter(node as Element)),
      replacement: (content, node) => write(content, node as Element),
    });
  const named = (names: RegExp) => (node: Element) => names.test(node.nodeName);
  const block = (text: string) => `\n\n${text}\n\n`;

  rule("heading", named(HEADING), (content, { nodeName }) => {
    const title = content
      .replace(/\s+/g, " ")
      .trim()
      .replace(/^(\d+)\\\./, "$1.");
    return title && block(`${"#".repeat(Number(nodeName[1]))} ${title}`);
  });
  rule("struck", named(/^(?:DEL|S|STRIKE)$/), (content) => `~~${content}~~`);
  // Pictures are not copied, so a link to one would be broken or a megabyte of base64.
  rule("picture", named(/^IMG$/), (_, node) =>
    node.getAttribute("alt") ? `(Picture: ${node.getAttribute("alt")})` : "",
  );
  rule(
    "in-page link",
    (node) => node.nodeName === "A" && /^(?:#|javascript:)/i.test(node.getAttribute("href") ?? ""),
    (content) => (/^[¶#§↑]$/.test(content.trim()) ? "" : content),
  );
  rule(
    "bare code",
    (node) => node.nodeName === "PRE" && (!node.querySelector("code") || node.querySelector("br")),
    (_, node) => {
      const code = codeIn(node).trimEnd();
      const fence = code.includes("```") ? "~~~~" : "```";
      return block(`${fence}\n${code}\n${fence}`);
    },
  );
  rule(
    "table",
    (node) => node.nodeName === "TABLE" && !laysOutPage(node),
    (_, node) => {
      const caption = node.querySelector("caption")?.textContent.trim();
      const rows = gridOf(node, (cell) => service.turndown(cell.innerHTML).replace(/^#{1,6} /gm, ""));
      return (caption ? block(caption) : "") + (rows.length > 0 ? block(markdownTable(rows)) : "");
    },
  );
  // Keep a button that is a whole heading, which is how some sites fold their sections.
  rule("not content", named(NOT_CONTENT), (content, { nodeName, parentNode, textContent }) =>
    nodeName === "BUTTON" &&
    HEADING.test(parentNode?.nodeName ?? "") &&
    parentNode?.textContent.trim() === textContent.trim()
      ? content
      : "",
  );

  const markdown = service.turndown(html);
  const title = /<title[^<>]*>([^<]*)</i.exec(html)?.[1];
  return markdown && title?.trim() && !/^# /m.test(markdown) ? `# ${service.turndown(title)}\n\n${markdown}` : markdown;
}

function codeIn(node: Element): string {
  if (node.nodeName === "BR") return "\n";
  return node.nodeName === "#text" ? node.textContent : Array.from(node.childNodes, codeIn).join("");
}

/** Whether a table is only page layout, with tables or whole sections in its cells. A lone heading is just a label. */
function laysOutPage(table: Element): boolean {
  const cells = Array.from(table.rows).flatMap((row) => Array.from(row.cells));
  const holdsSection = (cell: Element) => {
    const heading = cell.querySelector("h1, h2");
    return heading && (table.rows.length < 2 || heading.textContent.trim() !== cell.textContent.trim());
  };
  return Boolean(table.querySelector("table")) || cells.some(holdsSection);
}

/** A cell that spans rows is repeated in each, so that every row still reads by itself. */
function gridOf(table: Element, textOf: (cell: Element) => string): string[][] {
  const rows = Array.from(table.rows);
  const grid = rows.map((): string[] => []);
  rows.forEach(({ cells }, top) => {
    let column = 0;
    for (const cell of Array.from(cells)) {
      const span = (name: string) => Math.min(Math.max(Number(cell.getAttribute(name)) || 1, 1), WIDEST_SPAN);
      while (grid[top]?.[column] !== undefined) column++;
      const text = textOf(cell);
      for (const row of grid.slice(top, top + span("rowspan"))) {
        for (let across = 0; across < span("colspan"); across++) row[column + across] = across === 0 ? text : "";
      }
    }
  });
  return grid.filter((row) => row.some(Boolean));
}
