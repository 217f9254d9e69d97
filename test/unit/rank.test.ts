import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Index } from "../../core/model/knowledge.ts";
import { buildIndex, queryOf, rank } from "../../core/text/rank.ts";
import { terms } from "../../core/text/terms.ts";

describe("terms", () => {
  test.each([
    ["Retrying the payments", "retry payment"],
    ["organisation", "organization"],
    ["retry_policy", "retryPolicy"],
    ["APIs", "API"],
    ["the user's café", "users cafe"],
    ["ＡＰＩ　ｻｰﾊﾞｰ", "API サーバ"],
    ["請求書を送るようにしてください", "請求書 送"],
    ["名前のふりがなを", "名前 ふりがな"],
  ])("%s reads as %s", (text, same) => {
    expect(terms(text)).toEqual(terms(same));
    expect(terms(text)).not.toEqual([]);
  });

  test("keeps numbers and names, and splits identifiers and CJK runs", () => {
    expect(terms("issue #41 isn't in v2.1 of C++")).toEqual(["issu", "41", "v2.1", "c++"]);
    expect(terms("HTTPServer oauth2")).toEqual(["httpserver", "http", "server", "oauth2", "oauth", "2"]);
    expect(terms("消費税 𠮷野")).toEqual(["消費", "費税", "𠮷野"]);
    expect(terms(`walrus ${"a_".repeat(2e6)}`)[0]).toBe("walru");
  });
});

describe("rank", () => {
  const weights = { title: 3, body: 1 };
  const documents = [
    { title: "Logging", body: "Log lines are JSON. A failed write is retried." },
    { title: "Retries", body: "Set retryPolicy on each client." },
    { title: "Database", body: "We run PostgreSQL. 消費税はデータベースマイグレーションで変更する。" },
  ];
  const index = Index.parse(JSON.parse(JSON.stringify(buildIndex(documents, weights))));
  const order = (query, options) => rank(index, query, options).map(({ document }) => document);

  test("weighs fields, and finds other forms of a word", () => {
    expect(order("retrying")).toEqual([1, 0]);
    expect(order("retry", { include: (document) => document !== 1 })).toEqual([0]);
    for (const query of ["postgres", "databases", "マイグレーション", "消費税率", "税"])
      expect(order(query)).toEqual([2]);
    for (const query of ["", "the", "constructor __proto__"]) expect(order(query)).toEqual([]);
  });

  test("says what matched and how much of the query that is", () => {
    const [hit] = rank(index, "json zebra");
    expect(hit.matches).toMatchObject([{ term: "json", exact: true, rarity: 1, weight: hit.score }]);
    expect(hit.coverage).toBeCloseTo(0.5);
    expect(order(queryOf("json", 0.1, queryOf("client")))).toEqual([1, 0]);
  });

  test("finds exactly the documents that hold a term, however they are split over indexes", () => {
    const body = fc.array(fc.nat(60), { maxLength: 40 }).map((numbers) => numbers.join(" "));
    const corpus = fc.array(fc.record({ body }), { maxLength: 120, size: "max" });
    const property = fc.property(corpus, fc.nat(60), fc.nat(120), (all, wanted, cut) => {
      const whole = buildIndex(all, weights);
      const parts = [all.slice(0, cut), all.slice(cut)].map((part) => buildIndex(part, weights, whole.averages));
      const hits = rank(whole, `${wanted}`, { limit: 200 });
      const holders = [...all.keys()].filter((at) => all[at].body.split(" ").includes(`${wanted}`));
      expect(hits.map(({ document }) => document).sort((a, b) => a - b)).toEqual(holders);
      expect(rank(parts, `${wanted}`, { limit: 200 })).toEqual(hits);
    });
    fc.assert(property, { seed: 4, numRuns: 60 });
  });
});
