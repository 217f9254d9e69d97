// Writes a person's corrections of the project's commands into the config, leaving the rest of the file as it is.
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Document, isMap, isScalar, type Pair, parseDocument, YAMLMap } from "yaml";
import { commandsOf, packageFolder } from "../../../core/config.ts";
import { orNothing, usageError } from "../../../core/errors.ts";
import { parseConfig } from "../../../core/files/config.ts";
import { type Language, wording } from "../../../core/language.ts";
import { syntaxOf } from "../../../core/shell/read.ts";
import { eolOf, withEol } from "../../../core/text/encoding.ts";
import { foldName, oneLine } from "../../../core/text/phrases.ts";
import { withPlainPunctuation } from "../../../core/text/yaml.ts";
import type { Correction } from "../../../core/workflow/reply.ts";
import { allCommandsOf } from "../select.ts";
import { familyOfProgram } from "./languages.ts";

const WORDS = wording(
  {
    noFolder: (folder: string) => `"${folder}" is not a folder of this project.`,
    noSuch: (label: string) => `There is no "${label}".`,
    asShown: "Name the command as the question does, as in `web test: pnpm test`.",
    noCommand: (text: string) => `"${text}" does not read as a command that can run here.`,
    insist: "If it is one, put it between backticks.",
  },
  {
    noFolder: (folder) => `「${folder}」はこのプロジェクトのフォルダーではありません。`,
    noSuch: (label) => `「${label}」はありません。`,
    asShown: "`web test: pnpm test` のように、質問と同じ名前で指定してください。",
    noCommand: (text) => `「${text}」は実行できるコマンドとして読めません。`,
    insist: "コマンドであれば、バッククォートで囲んでください。",
  },
);

/** The config's text with the corrections made, and the commands that it then holds. */
export async function correctConfig(
  root: string,
  { path, text }: { path: string; text: string },
  corrections: readonly Correction[],
  language: Language,
): Promise<{ text: string; commands: string[] }> {
  const words = WORDS[language];
  const before = (await parseConfig(path, text)).checks ?? {};
  const source = withPlainPunctuation(text);
  const document = parseDocument(source);
  const checks = pairNamed(document.contents, "checks");
  const range = isMap(checks?.value) ? checks.value.range : undefined;
  const [start = 0, end = source.length] = [isScalar(checks?.key) ? checks.key.range?.[0] : undefined, range?.[1]];
  const section = mapUnder(document.contents, "checks");

  for (const { folder: typed, kind, command, isQuoted } of corrections) {
    const folder = packageFolder(typed);
    const isFolder = !/^\.\.(?:\/|$)/.test(folder) && orNothing(() => statSync(join(root, folder)).isDirectory());
    if (!isFolder) throw usageError(words.noFolder(oneLine(typed)), words.asShown);
    if (kind === "setup" && folder) throw usageError(words.noSuch(oneLine(`${typed} setup`)), words.asShown);
    if (command && !isQuoted && !readsAsCommand(command))
      throw usageError(words.noCommand(oneLine(command)), words.insist);
  }
  const placeOf = ({ folder, kind }: Correction) => `${packageFolder(folder)} ${kind}`.trim();
  for (const [place, { folder: typed, kind }] of new Map(corrections.map((each) => [placeOf(each), each]))) {
    const [folder, own] = [packageFolder(typed), corrections.filter((each) => placeOf(each) === place)];
    const stated = kind === "setup" ? [] : commandsOf(before, kind).filter((each) => each.folder === folder);
    const outOfRange = own.find(({ number = 0 }) => number > stated.length);
    if (outOfRange) throw usageError(words.noSuch(oneLine(`${place} ${outOfRange.number}`)), words.asShown);
    // A numbered correction replaces one command of a list. Without a number, it replaces the whole list.
    const commands = own.some(({ number }) => !number)
      ? own.map(({ command }) => command)
      : stated.map((each, index) => (own.findLast(({ number }) => number === index + 1) ?? each).command);
    const kept = commands.filter(Boolean);
    // Keep an empty `setup`, because a missing one would be detected from the lock file again.
    setCommands(section, folder, kind, kind === "setup" ? [kept.at(-1) ?? ""] : kept);
  }

  const isBlock = isMap(document.contents) && !document.contents.flow && range;
  const edited = isBlock
    ? source.slice(0, start) + blockOf(section, source.slice(start, end)) + source.slice(end)
    : document.toString();
  const commands = allCommandsOf((await parseConfig(path, edited)).checks ?? {});
  return { text: withEol(edited, eolOf(text)), commands };
}

/** Serialises only the `checks` section, with the same final line end as the text that it replaces. */
function blockOf(section: YAMLMap, replaced: string): string {
  const block = new Document({ checks: section }).toString({ lineWidth: 0 });
  return replaced.endsWith("\n") ? block : block.trimEnd();
}

function setCommands(checks: YAMLMap, folder: string, kind: string, commands: string[]): void {
  const packages = mapUnder(checks, "packages");
  const key = packages.items.map(keyOf).find((each) => packageFolder(each) === folder) ?? folder;
  const own = folder ? mapUnder(packages, key, String) : checks;
  const stated = pairNamed(own, kind)?.key ?? kind;
  if (commands.length > 0) own.set(stated, commands.length > 1 ? commands : commands[0]);
  else own.delete(stated);
  if (folder && own.items.length === 0) packages.delete(pairNamed(packages, key, String)?.key);
  if (packages.items.length === 0) checks.delete(pairNamed(checks, "packages")?.key);
}

const keyOf = ({ key }: Pair) => String(isScalar(key) ? key.value : key);

/** The config's own keys may be spelt in any letter case. */
const pairNamed = (map: unknown, name: string, fold = foldName) =>
  isMap(map) ? map.items.find((pair) => fold(keyOf(pair)) === name) : undefined;

function mapUnder(map: unknown, name: string, fold = foldName): YAMLMap {
  const pair = pairNamed(map, name, fold);
  if (isMap(pair?.value)) return pair.value;
  const made = new YAMLMap();
  if (isMap(map)) map.set(pair?.key ?? name, made);
  return made;
}

/** Tells a command from a remark such as "test: why does this fail?", which must not be saved, trusted and run. */
function readsAsCommand(command: string): boolean {
  const [program = ""] = command.replace(/^[(\s]+/, "").split(/\s/);
  const isInstalled = (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
  const isProgram =
    isInstalled || familyOfProgram(program) !== undefined || /^(?:cd|make|\.|source)$|^\w+=|[/\\]/.test(program);
  return isProgram && !/[?？。]$|(?:ください|です|ます|して)$/.test(command) && !syntaxOf(command).errors?.length;
}
