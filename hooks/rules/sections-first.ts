// Sees that a rule about certain files has reached a context before it writes one of them. A notice reaches the model
// only with the call's result, so a context that has never held the rule gets it in a refusal instead.
import { existsSync } from "node:fs";
import { digestOf } from "../../core/digest.ts";
import { placeOf } from "../../core/errors.ts";
import { asInProject } from "../../core/layout.ts";
import type { HookEventBase, HookReply } from "../../core/model/hook.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { matchesAny } from "../../core/text/globs.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { markNoticed } from "../../memory/sessions/session.ts";
import { changeSession, type HookContext } from "../context.ts";
import { keyIn, noticedIn } from "../notices.ts";
import type { Write } from "./before-write.ts";
import { holdsKey, type IndexedSection, mayMatch, type Rules } from "./rule-index.ts";

type DueSection = IndexedSection & { write: Write };

/** The sections that are about one of the writes and new to this context, without those that lie within another. */
function sectionsDue(sections: IndexedSection[], writes: Write[], noticed: string[]): DueSection[] {
  const due: DueSection[] = [];
  let outer: IndexedSection | undefined;
  for (const section of sections) {
    if (outer?.file === section.file && section.end <= outer.end) continue;
    const isAbout = ({ path }: Write) =>
      section.globs.some((list) => mayMatch(asInProject(path), list) && matchesAny(asInProject(path), list));
    const isNoticed = noticed.includes(section.key);
    const write = isNoticed ? undefined : writes.find(isAbout);
    if (write || isNoticed) outer = section;
    if (write) due.push({ ...section, write });
  }
  return due;
}

const heldBackFor = ({ key }: IndexedSection) => `held-back:${key}:`;
const markOf = (section: DueSection) => heldBackFor(section) + digestOf([section.write.path, section.write.passage], 8);
const leadOf = ({ file, line, write }: DueSection) =>
  `aidlc: a rule in ${placeOf(file, line)} binds ${oneLine(asInProject(write.path))}`;

/**
 * A model may send several writes at once, and reads none of the results before the last has run. So every write is
 * held back until one of them is made again, which shows that the model has read the rule.
 */
export async function presentSections(
  context: HookContext,
  event: HookEventBase,
  rules: Rules,
  writes: Write[],
): Promise<HookReply> {
  const noticed = noticedIn(context, event);
  const due = sectionsDue(rules.sections, writes, noticed);
  if (due.length === 0) return {};

  const sections = await withTexts(context, due);
  const repeated = sections.filter((each) => noticed.includes(markOf(each)));
  const fresh = sections.filter((each) => !repeated.includes(each));
  const unseen = fresh.filter(({ file }) => !holdsFile(context, event, file, rules.digests[file]));
  const keys = [...repeated.map(({ key }) => key), ...unseen.map(markOf)].map((key) => keyIn(event, key));
  // If this cannot be saved, it throws and the call goes by. It would otherwise be held back for ever.
  if (keys.length > 0) changeSession(context, (stored) => markNoticed(stored, ...keys));
  if (unseen.length === 0) return { notices: fresh.map(({ key, text, shorter }) => ({ key, text, shorter })) };

  let room = context.dialect.contextLimit;
  const texts = unseen.map((each) => {
    if (noticed.some((key) => key.startsWith(heldBackFor(each)))) return `${leadOf(each)}. Its text is above.`;
    const fitting = each.text.length <= room ? each.text : each.shorter;
    room -= fitting.length;
    return fitting;
  });
  const goOn =
    "Nothing was written yet, so that you see this first. Make the call again, changed if the rule calls for it.";
  return { deny: [...texts, goOn].join("\n\n") };
}

const holdsFile = ({ session }: HookContext, { inSubagent }: HookEventBase, file: string, digest = ""): boolean =>
  session.noticed.includes(holdsKey(inSubagent ? "sub-agents" : "main", file, digest)) ||
  (!inSubagent && session.received[file] === digest);

/** Leaves out the sections that the host has given the model by itself. */
async function withTexts(context: HookContext, due: DueSection[]) {
  const { root, host } = context;
  const layers = (await import("./reach.ts")).layersOf(context);
  const { copyOfSection, withoutExamples } = await import("../../memory/rules/delivered.ts");
  const loadingOf = (await import("../../memory/rules/sources/sending.ts")).loadingIn(root, host.instructions);
  return due.flatMap((section) => {
    const { file, line, end, write } = section;
    const { text = "", source } = layers.find((layer) => layer.path === file) ?? {};
    // A host that loads the rule on demand has done so for a file that the agent has read, but not for a new one.
    const loading = loadingOf(source);
    if (loading === "at start" || (loading && existsSync(`${root}/${write.path}`))) return [];
    const written = splitLines(text)
      .slice(line - 1, end)
      .join("\n");
    const place = copyOfSection(root, file, line, written) ?? `its lines ${line} to ${end}`;
    return {
      ...section,
      text: `${leadOf(section)}:\n${withoutExamples(written).trim()}`,
      shorter: `${leadOf(section)}. Read ${place}, and keep to that.`,
    };
  });
}
