// Loads the native parser of source code, only when a file is to be parsed. Nothing else imports it.
import type { SgNode } from "@ast-grep/napi";
import { languageOf, type SourceLanguage } from "../checks/test-files.ts";

type Napi = typeof import("@ast-grep/napi");

let registered: Promise<void> | undefined;

/** The library accepts only the first registration in a process, so these four grammars are registered together. */
async function registerGrammars(napi: Napi): Promise<void> {
  const [python, go, rust, java] = await Promise.all([
    import("@ast-grep/lang-python"),
    import("@ast-grep/lang-go"),
    import("@ast-grep/lang-rust"),
    import("@ast-grep/lang-java"),
  ]);
  napi.registerDynamicLanguage({ python: python.default, go: go.default, rust: rust.default, java: java.default });
}

export type Parse = (text: string) => SgNode;

function grammarOf(path: string, language: SourceLanguage | undefined): string {
  if (language && language !== "javascript") return language;
  // The TSX grammar reads plain JavaScript, and also the type annotations that some `.js` files have.
  return /\.[cm]?ts$/.test(path) ? "TypeScript" : "Tsx";
}

export async function parserFor(path: string): Promise<Parse> {
  const napi = await import("@ast-grep/napi");
  const language = languageOf(path);
  if (language !== "javascript") {
    registered ??= registerGrammars(napi);
    await registered;
  }
  return (text) => napi.parse(grammarOf(path, language), text).root();
}
