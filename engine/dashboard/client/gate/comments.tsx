import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Comment, Review } from "../../model/views.ts";
import { nameOf } from "../parts/basics.tsx";
import { store, stored } from "../storage.ts";
import { t } from "../words.ts";
import { focused, highlight, type Passage, selected, step } from "./passages.ts";

export interface Draft {
  note: string;
  comments: Comment[];
}

export const NO_DRAFT: Draft = { note: "", comments: [] };

/** It outlasts a reload, and a new version of the text. */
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
  /** The one being written about. It is one of the draft's comments if that is being edited. */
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

function Editor({
  passage,
  text = "",
  onSave,
  onClose,
}: {
  passage: Passage;
  text?: string;
  onSave(text: string): void;
  onClose(): void;
}) {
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
