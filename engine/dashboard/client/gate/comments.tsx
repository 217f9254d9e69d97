import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Comment, Review } from "../../model/views.ts";
import { store, stored } from "../api.ts";
import { nameOf } from "../parts/basics.tsx";
import { t } from "../words.ts";

export interface Draft {
  note: string;
  comments: Comment[];
}

export const NO_DRAFT: Draft = { note: "", comments: [] };

/** The draft is stored in the browser, so it survives a reload and a new version of the text. */
export function useDraft({ checkout, id, topic, stage }: Review): [Draft, (draft: Draft) => void] {
  const key = `draft ${checkout} ${id} ${topic} ${stage}`;
  const [draft, setDraft] = useState(() => stored<Draft>(key) ?? NO_DRAFT);
  const keep = (next: Draft) => {
    store(key, next === NO_DRAFT ? undefined : next);
    setDraft(next);
  };
  return [draft, keep];
}

export const placeOf = ({ path, line }: Passage): string => `${nameOf(path)}${line ? `:${line}` : ""}`;

interface CommentingProps {
  seen: string;
  draft: Draft;
  /** The passage being commented on. It is one of the draft's comments if that comment is being edited. */
  passage?: Passage;
  onDraft(draft: Draft): void;
  onPassage(passage?: Passage): void;
}

export function Commenting({ seen, draft, passage, onDraft, onPassage }: CommentingProps) {
  const [offer, setOffer] = useState<ReturnType<typeof selected>>();
  useEffect(() => highlight(draft.comments), [draft.comments, seen]);
  useEffect(() => {
    const listening = new AbortController();
    const follow = () => setOffer(selected());
    document.addEventListener("selectionchange", follow, listening);
    addEventListener("scroll", follow, listening);
    addEventListener("keydown", (event) => onKey(event, onPassage), listening);
    return () => listening.abort();
  }, []);

  if (passage) {
    const existing = draft.comments.find((each) => each === passage);
    const save = (text: string) => {
      const comment = { ...passage, text };
      onDraft({
        ...draft,
        comments: existing
          ? draft.comments.map((each) => (each === existing ? comment : each))
          : [...draft.comments, comment],
      });
    };
    return <Editor passage={passage} text={existing?.text} onSave={save} onClose={() => onPassage()} />;
  }
  if (!offer) return null;
  const { left, width, bottom } = offer.box;
  const style = {
    left: `${Math.min(Math.max(left + width / 2, 70), innerWidth - 70)}px`,
    top: `${Math.min(bottom + 8, innerHeight - 48)}px`,
  };
  return (
    <button
      type="button"
      class="offer"
      style={style}
      onPointerDown={(event) => event.preventDefault()}
      onClick={() => onPassage(offer.passage)}
    >
      {t("Comment")}
    </button>
  );
}

function onKey(event: KeyboardEvent, onPassage: (passage: Passage) => void): void {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest("textarea, input, dialog"))
    return;
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  const passage = event.key === "c" && (selected()?.passage ?? focused());
  if (!passage) return;
  event.preventDefault();
  onPassage(passage);
}

type EditorProps = { passage: Passage; text?: string; onSave(text: string): void; onClose(): void };

function Editor({ passage, text = "", onSave, onClose }: EditorProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [typed, setTyped] = useState(text);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const save = () => {
    if (!typed.trim()) return;
    onSave(typed.trim());
    getSelection()?.removeAllRanges();
    dialog.current?.close();
  };
  return (
    <dialog ref={dialog} class="card editor" aria-labelledby="commented-on" onClose={onClose}>
      <h2 id="commented-on">{t("Comment on {file}", { file: placeOf(passage) })}</h2>
      {passage.quote && <blockquote class="clamp">{passage.quote}</blockquote>}
      <textarea
        rows={4}
        aria-label={t("What should change?")}
        placeholder={t("What should change?")}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) save();
        }}
      />
      <div class="actions">
        <button type="button" onClick={() => dialog.current?.close()}>
          {t("Cancel")}
        </button>
        <button type="button" class="primary" disabled={!typed.trim()} onClick={save}>
          {t("Save comment")}
        </button>
      </div>
    </dialog>
  );
}

// Finds the passage that a person selects in a document or a diff, and highlights it again later.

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

function selected(): { passage: Passage; box: DOMRect } | undefined {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const block =
    elementOf(range.startContainer)?.closest<HTMLElement>("[data-line]") ??
    blocks().find((each) => range.intersectsNode(each));
  const passage = passageIn(block, selection.toString());
  return passage && { passage, box: range.getBoundingClientRect() };
}

function focused(): Passage | undefined {
  const block = document.activeElement;
  if (!(block instanceof HTMLElement) || !block.dataset.line) return undefined;
  const parts = block instanceof HTMLTableRowElement ? [...block.cells] : [block];
  return passageIn(block, parts.map(({ textContent }) => textContent).join(" "));
}

/** Moves the focus to the next or previous paragraph, row or line, starting from what is on screen. */
function step(by: 1 | -1): void {
  const all = blocks().filter((block) => block.checkVisibility());
  const at = all.indexOf(document.activeElement as HTMLElement);
  const next = at < 0 ? all.find((block) => block.getBoundingClientRect().top > 60) : all[at + by];
  next?.setAttribute("tabindex", "-1");
  next?.focus();
}

/** Marks the passages without touching the page's elements. White space is ignored, as a selection's differs. */
function highlight(passages: readonly Passage[]): void {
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
