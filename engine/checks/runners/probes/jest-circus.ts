// Jest reports a test whose set-up failed like any failed test. This stands in for its per-file runner, and tells them
// apart. It has a fixed path because that path is part of the key of jest's cache of compiled files.
import { createRequire } from "node:module";
import { CIRCUS_VARIABLE, type FileResult } from "./jest-shared.ts";

interface Block {
  name: string;
  parent?: Block;
}

interface CircusEvent {
  name: string;
  test?: Block & { failing?: boolean };
}

interface Environment {
  handleTestEvent?(event: CircusEvent, state: unknown): unknown;
}

/** The outermost block is the file, which has no title. */
const titlesOf = ({ name, parent }: Block): string[] => (parent ? [...titlesOf(parent), name] : []);

export default async function runFile(
  globalConfig: unknown,
  config: unknown,
  environment: Environment,
  ...rest: unknown[]
): Promise<FileResult> {
  const states = new Map<string, FileResult["testResults"][number]["bodyState"]>();
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (test && name === "test_start") states.set(JSON.stringify(titlesOf(test)), "not-run");
    if (test && (name === "test_fn_success" || name === "test_fn_failure")) {
      states.set(JSON.stringify(titlesOf(test)), test.failing ? "meant-to-fail" : undefined);
    }
    return own?.(event, state);
  };
  const path = process.env[CIRCUS_VARIABLE] ?? "";
  const circus = createRequire(path)(path);
  const result: FileResult = await (circus.default ?? circus)(globalConfig, config, environment, ...rest);
  for (const test of result.testResults)
    test.bodyState = states.get(JSON.stringify([...test.ancestorTitles, test.title]));
  return result;
}
