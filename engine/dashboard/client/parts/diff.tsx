import type { ComponentChildren } from "preact";
import type { DiffLine, FileDiff } from "../../model/content.ts";
import { t, term } from "../words.ts";
import { Plain } from "./basics.tsx";
import { Code } from "./code.tsx";

/** A longer diff starts folded, since it is usually generated and would bury the rest. */
const OPEN_UP_TO = 400;
const LOOKS = { "+": "added", "-": "removed", " ": "same" };

export const Tally = ({ added, removed }: { added: number; removed: number }) => (
  <span class="tally">
    <span class="plus">+{added}</span> <span class="minus">−{removed}</span>
  </span>
);

export function DiffCard({ diff, id, action }: { diff: FileDiff; id?: string; action?: ComponentChildren }) {
  const { path, oldPath, status, notes, hunks, omitted } = diff;
  const isProse = /\.(?:md|mdx|txt|rst|adoc)$/i.test(path);
  return (
    <div class="card file" id={id} tabIndex={id ? -1 : undefined} data-path={path}>
      <details open={hunks.flat().length <= OPEN_UP_TO}>
        <summary class="file-head">
          <span class="path" title={path}>
            {oldPath && (
              <span class="muted">
                <Plain text={oldPath} /> →{" "}
              </span>
            )}
            <Plain text={path.replace(/^aidlc\/spaces\/[^/]+\/intents\/[^/]+\//, "")} />
          </span>
          {[...(status && status !== "incomparable" ? [term(status)] : []), ...notes].map((note) => (
            <span class="pill">{note}</span>
          ))}
          {status !== "incomparable" && <Tally {...diff} />}
        </summary>
        {status === "incomparable" && <p class="gap">{t("It changed, and cannot be compared here.")}</p>}
        {hunks.map((lines) => (
          <div class="hunk">
            {lines.map((line) => (
              <Line line={line} isProse={isProse} />
            ))}
          </div>
        ))}
        {omitted > 0 && (
          <p class="gap">{t("{n} more lines are not shown. Read them with git diff.", { n: omitted })}</p>
        )}
      </details>
      {action}
    </div>
  );
}

function Line({ line: { sign, number, pieces }, isProse }: { line: DiffLine; isProse: boolean }) {
  const Text = isProse ? Plain : Code;
  const Holder = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
  return (
    <div class={`line ${LOOKS[sign]}`} data-line={Math.max(number, 1)} data-number={sign === "-" ? "" : number}>
      <Holder>
        {pieces.map(
          (text, at) =>
            text &&
            (at % 2 === 1 ? (
              <mark>
                <Text text={text} />
              </mark>
            ) : (
              <Text text={text} />
            )),
        )}
      </Holder>
    </div>
  );
}
