// Finding what a person points at in a document or a diff, and finding it again.
import type { Comment } from "../../model/views.ts";

export type Passage = Omit<Comment, "text">;

const LONGEST_QUOTE = 500;

const elementOf = (node: Node) => (node instanceof Element ? node : node.parentElement);
const blocks = () => [...document.querySelectorAll<HTMLElement>(".material [data-line]")];
const pathOf = (block: Element) => block.closest<HTMLElement>("[data-path]")?.dataset.path;

function passageIn(block: HTMLElement | null | undefined, text: string): Passage | undefined {
  const [path, quote] = [
    block && pathOf(block),
    [...text.replace(/\s+/g, " ").trim()].slice(0, LONGEST_QUOTE).join(""),
  ];
  return block && path && quote ? { path, line: Number(block.dataset.line), quote } : undefined;
}

export function selected(): { passage: Passage; box: DOMRect } | undefined {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const block =
    elementOf(range.startContainer)?.closest<HTMLElement>("[data-line]") ??
    blocks().find((each) => range.intersectsNode(each));
  const passage = passageIn(block, selection.toString());
  return passage && { passage, box: range.getBoundingClientRect() };
}

export function focused(): Passage | undefined {
  const block = document.activeElement;
  if (!(block instanceof HTMLElement) || !block.dataset.line) return undefined;
  const parts = block instanceof HTMLTableRowElement ? [...block.cells] : [block];
  return passageIn(block, parts.map(({ textContent }) => textContent).join(" "));
}

/** Moves the focus a paragraph, a row or a line on, starting from what is in sight. */
export function step(by: 1 | -1): void {
  const all = blocks().filter((block) => block.checkVisibility());
  const at = all.indexOf(document.activeElement as HTMLElement);
  const next = at < 0 ? all.find((block) => block.getBoundingClientRect().top > 60) : all[at + by];
  next?.setAttribute("tabindex", "-1");
  next?.focus();
}

/** Marks the passages without touching the page's elements. White space is ignored, as a selection's differs. */
export function highlight(passages: readonly Passage[]): void {
  const files = [...document.querySelectorAll<HTMLElement>(".material [data-path]")];
  const ranges = passages.flatMap(({ path, line = 0, quote }) =>
    files.flatMap(
      (file) => (file.dataset.path === path && quote && rangeOf(file, line, quote.replace(/\s/g, ""))) || [],
    ),
  );
  CSS.highlights?.set("commented", new Highlight(...ranges));
}

function rangeOf(file: HTMLElement, line: number, letters: string): Range | undefined {
  const walker = document.createTreeWalker(file, NodeFilter.SHOW_TEXT);
  const places: [Node, number][] = [];
  let [text, from] = ["", -1];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (from < 0 && Number(node.parentElement?.closest<HTMLElement>("[data-line]")?.dataset.line) >= line)
      from = text.length;
    for (const { 0: letter, index } of (node.nodeValue ?? "").matchAll(/\S/g)) {
      text += letter;
      places.push([node, index]);
    }
  }
  const at = text.indexOf(letters, from);
  const [first, last] = [places[at], places[at + letters.length - 1]];
  if (!first || !last) return undefined;
  const range = new Range();
  range.setStart(...first);
  range.setEnd(last[0], last[1] + 1);
  return range;
}
