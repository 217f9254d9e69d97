// Simple syntax highlighting, the same for every language.
import { Plain } from "./basics.tsx";

const KEYWORDS =
  "async await break case catch class const continue def default elif else enum export extends false fn for from func function if impl import in interface let match new null package private pub public return static struct switch throw true try type use var while yield";
const KINDS = ["remark", "string", "keyword", "number"];
const TOKEN = new RegExp(
  [
    /((?<!\S)(?:\/\/|# |\/\*).*)/.source,
    /("(?:[^"\\\n]|\\.){0,400}"|(?<!\w)'(?:[^'\\\n]|\\.){0,400}')/.source,
    `(?<![\\w.-])(${KEYWORDS.replaceAll(" ", "|")})(?![\\w-])`,
    /\b(\d[\d_.]*)\b/.source,
  ].join("|"),
);

export const Code = ({ text }: { text: string }) => (
  <>
    {text.split(TOKEN).map((piece, at) => {
      const kind = KINDS[(at % (KINDS.length + 1)) - 1];
      return (
        piece &&
        (kind ? (
          <span class={kind}>
            <Plain text={piece} />
          </span>
        ) : (
          <Plain text={piece} />
        ))
      );
    })}
  </>
);
