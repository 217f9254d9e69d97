// The links and code spans in Markdown prose, as micromark reads them. It is too slow to load in a hook or a step, and
// too slow to run over a whole knowledge base, so those use the pattern in links.ts.
import { parse, postprocess, preprocess } from "micromark";
import { gfm } from "micromark-extension-gfm";
import { localLink } from "./links.ts";

type ProseLine = { number: number; text: string };

/** `text` is the file that a link leads to, or what a code span holds. */
export type Inline = { kind: "link" | "code"; line: number; text: string };

/** A blank line, a list item or a table row. */
const STARTS_BLOCK = /^\s*(?:$|[-*+|]\s|\d+[.)]\s)/;

/** It reads one paragraph at a time, because micromark's time grows faster than the length of its input. */
export function inlinesOf(prose: readonly ProseLine[]): Inline[] {
  const blocks: ProseLine[][] = [];
  prose.forEach((line, at) => {
    if (prose[at - 1]?.number !== line.number - 1 || STARTS_BLOCK.test(line.text)) blocks.push([]);
    blocks.at(-1)?.push(line);
  });
  return blocks.filter((block) => block.some(({ text }) => /\][(:]|`/.test(text))).flatMap(inlinesOfBlock);
}

function inlinesOfBlock(block: ProseLine[]): Inline[] {
  // Out of its list, an indented line would be taken for code.
  const chunks = preprocess()(block.map(({ text }) => text.trimStart()).join("\n"), undefined, true);
  const tokenizer = parse({ extensions: [gfm()] }).document();
  return postprocess(tokenizer.write(chunks)).flatMap(([phase, token, context]): Inline | [] => {
    if (phase !== "enter" || !/^codeTextData$|DestinationString$/.test(token.type)) return [];
    const [line, text] = [block[token.start.line - 1]?.number ?? 0, context.sliceSerialize(token)];
    if (token.type === "codeTextData") return { kind: "code", line, text };
    // A definition of a mere word, as in `[Note]: later`, is prose.
    const file = (token.type === "resourceDestinationString" || /[./#]/.test(text)) && localLink(text)?.file;
    return file ? { kind: "link", line, text: file } : [];
  });
}
