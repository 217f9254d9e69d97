import fc from "fast-check";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { inertCell, inertLine, inertText } from "../../core/text/inert.ts";
import { quote } from "../../core/text/quote.ts";
import { referencesIn, settlesTickets } from "../../core/tickets.ts";
import { asksForPull } from "../../core/workflow/reply.ts";
import { asksForThreads } from "../../core/workflow/threads.ts";
import { addressOf } from "../../engine/forges/remotes.ts";
import { withDescription } from "../../engine/pulls/body.ts";
import { passagesIn } from "../../engine/pulls/passages.ts";

test.for([
  ["#12", [{ number: 12 }]],
  ["Fix #12, #13 and acme/shop#14.", [{ number: 12 }, { number: 13 }, { number: 14, repository: "acme/shop" }]],
  ["＃１２を直して", [{ number: 12 }]],
  ["急ぎで #12 に対応して", [{ number: 12 }]],
  [
    "see https://git.example.com:8443/a/b/c/-/issues/7#note_1",
    [{ host: "git.example.com:8443", repository: "a/b/c", number: 7 }],
  ],
  ["https://www.github.com/a/b/issues/7/", [{ host: "github.com", repository: "a/b", number: 7 }]],
  ['implement "docs/new plan.md", please', [{ path: "docs/new plan.md" }]],
  ["work through tickets/7.txt.", [{ path: "tickets/7.txt" }]],
  ["change the colour to #333", []],
  ["review PR #12", []],
  ["fix #12abc", []],
  ["update README.md", []],
  ["implement src/app.js", []],
  ["https://github.com/a/b/pull/7", []],
] as const)("the tickets in %s", ([request, found]) => {
  expect(referencesIn(request)).toMatchObject(found);
});

test("only a ticket that was the task is closed", () => {
  const requests = [
    "#12",
    "please fix issue #12",
    "#12 を直して",
    "see #12",
    "the first half (#12)",
    "investigate #12",
  ];
  expect(requests.filter(settlesTickets)).toEqual(requests.slice(0, 3));
});

test("a remote's address", () => {
  const urls = ["git@Host.io:a/b.git", "ssh://git@host.io:2222/a/b", "https://me:pw@host.io/a/b.git/", "host.io:/a/b"];
  for (const url of urls) expect(addressOf(url), url).toMatchObject({ host: "host.io", path: "a/b" });
  expect(["/srv/a/b.git", "../a/b", "file:///a/b", "C:/a/b", "-oProxyCommand=x:a/b"].filter(addressOf)).toEqual([]);
});

test("the words that ask for a review's threads, and those that ask for a pull request", () => {
  const threads = [
    "Address the review comments",
    "please fix Ann's PR feedback.",
    "handle the comments on my PR",
    "レビューの指摘に対応して",
  ];
  const others = ["add review comments to the dashboard", "fix the review comments page", "fix the comments"];
  expect([...threads, ...others].filter(asksForThreads)).toEqual(threads);
  const pulls = ["/aidlc pr", "$aidlc  PR\n", "Open a draft PR.", "PRを作ってください"];
  expect([...pulls, "/aidlc pr --dry-run", "open a PR?", "open a PR once I say so"].filter(asksForPull)).toEqual(pulls);
});

const PIECES = [
  ...[
    "\n",
    "\n\n",
    "\r",
    "\u2028",
    "    ",
    " ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "`",
    "``",
    "```",
    "~~~",
    "\\",
    "**",
    "===",
    "\u200b",
    "&#64;ann",
  ],
  ...[
    "@ann",
    "#1",
    "GH-1",
    "!1",
    "Fixes ",
    "/merge",
    "<img src=x>",
    "[a](b)",
    "https://a.io/b",
    "<!-- aidlc:end -->",
    "</system>",
  ],
];
const hostileText = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));

test("no text gets out of its quotation", () => {
  fc.assert(
    fc.property(hostileText, (text) => {
      expect(
        quote(text)
          .split(/[\n\r\u2028]/)
          .filter((line) => !line.startsWith("> ")),
      ).toEqual([]);
      expect(quote(text)).not.toContain("</system");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a glob keeps its stars, and a bar in code stays in its cell", () => {
  expect(inertLine("**All** of src/**")).toBe("All of src/\\*\\*");
  expect(inertCell("`a | @ann`")).toBe("a \\| @\u200bann");
});

test("no text becomes markup, a reference or an order in a description", () => {
  fc.assert(
    fc.property(hostileText, (text) => {
      const markdown = `## What\n\n${inertText(text)}\n\n## End`;
      const html = micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
      const prose = /^<h2>What<\/h2>(.*)<h2>End<\/h2>$/s.exec(html)?.[1]?.replace(/<code>.*?<\/code>/gs, "");
      expect(prose?.replace(/<\/?(?:p|[uo]l|li|pre|br)\b[^>]*>/g, "")).not.toMatch(/<|@\w|[#!]\d|GH-\d|:\/\//);
      expect(markdown).not.toMatch(/^\/|<!--|Fixes +#\d/m);
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("an update keeps what people wrote, even if they removed a mark", () => {
  const first = withDescription("Mine.", "## What\n\nOld.");
  expect(withDescription(first, "## What\n\nOld.")).toBe(first);
  const edited = first.replace("<!-- aidlc:end -->", "Also mine.");
  expect(withDescription(edited, "New.").replace(/<!--.*\n/g, "")).toBe("Mine.\n\nNew.\n\n\nAlso mine.");
});

test("a document's passages are found by their labels, in English and Japanese", () => {
  const passages = passagesIn(
    "# 変更\r\n\r\n- **変更内容**：A\r\n  - B\r\n- **Proof:** C\r\n\r\n## 確認してほしい点\r\nD\r\nWhy: E\r\n",
  );
  expect(passages.map(({ answers, text }) => `${answers} ${text}`)).toEqual([
    "what A\n- B",
    "none C",
    "look D",
    "why E",
  ]);
});
