import type * as z from "zod/mini";
import type { CommandName, Rows } from "../../core/commands.ts";
import type { REPORTS } from "../../core/model/reports.ts";

/** The command line as one command sees it. */
export interface Invocation {
  cwd: string;
  /** The project's root folder. Outside a project, reading it throws the error that says to run `aidlc init`. */
  readonly root: string;
  words: string[];
  text(flag: string): string | undefined;
  has(flag: string): boolean;
}

/** What the command's `schemas` promise. Leave such a handler's return type to inference, so that it is checked. */
type JsonOf<Name extends CommandName> = Rows[Name] extends { schemas: readonly (infer Key extends keyof Reports)[] }
  ? z.infer<Reports[Key]>
  : object;
type Reports = typeof REPORTS;

/** What a person's command prints, with and without --json. */
export interface Report<Json = object> {
  json: Json;
  text: string;
  failed?: boolean;
}

/** A handler for each command whose first word is `Word`, by the command's whole name. */
export type Handlers<Word extends string> = {
  [Name in Extract<CommandName, Word | `${Word} ${string}`>]: Handler<JsonOf<Name>>;
};

export type Handler<Json = object> = (invocation: Invocation) => Report<Json> | Promise<Report<Json>>;
