// Finds the files of a space's knowledge, in the order in which they are offered. It opens none of them.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../core/errors.ts";
import { projectPath } from "../core/files/paths.ts";
import { errnoOf, findEntry } from "../core/files/read.ts";
import { packageRoot } from "../core/files/root.ts";
import { shippedLocation } from "../core/files/shipped.ts";
import { stampOf } from "../core/files/stamp.ts";
import {
  CONFIG_FILE,
  DEFAULT_SPACE,
  isInWorkspace,
  SHARED_KNOWLEDGE,
  SHIPPED,
  spaceDir,
  V2_KNOWLEDGE,
} from "../core/layout.ts";
import { byCodeUnit, foldName, oneLine } from "../core/text/phrases.ts";
import { markupOf } from "../core/text/sections.ts";
import { isLitter } from "./formats.ts";
import { type Trouble, trouble } from "./trouble.ts";

export type Origin = "shipped" | "team" | "project";

export interface KnowledgeFile {
  path: string;
  /** Where it really is, links followed. */
  location: string;
  origin: Origin;
  /** The agent whose folder it is in, or `aidlc-shared`. */
  audience: string;
  bytes: number;
  /** Changes whenever the file does. */
  key: string;
}

export function findShipped(): KnowledgeFile[] {
  const walk = new Walk(packageRoot(), DEFAULT_SPACE, () => false);
  walk.enter(`${SHIPPED}/knowledge`, shippedLocation(`${SHIPPED}/knowledge`), "shipped");
  return walk.inOrder();
}

/** The team's own. */
export function findKnowledge(root: string, space: string, folders: string[], isExcluded: (path: string) => boolean) {
  const walk = new Walk(root, space, isExcluded);
  const { problem } = attempt(() => {
    const folder = findEntry(root, spaceDir(space), "knowledge");
    if (folder) walk.follow(folder, "team");
  });
  if (problem) walk.troubles.push({ ...problem, code: "UNREADABLE", file: problem.file ?? spaceDir(space) });
  for (const folder of folders) walk.follow(folder, "project", SHARED_KNOWLEDGE);
  return { files: walk.inOrder(), troubles: walk.troubles };
}

class Walk {
  private readonly files: KnowledgeFile[] = [];
  readonly troubles: Trouble[] = [];
  /** Each real folder once for each audience, however many links lead to it. */
  private readonly entered = new Set<string>();
  private readonly open: string[] = [];

  constructor(
    private readonly root: string,
    private readonly space: string,
    private readonly isExcluded: (path: string) => boolean,
  ) {}

  /** From the general to the specific, as rules arrive. */
  inOrder(): KnowledgeFile[] {
    const turnOf = ({ audience }: KnowledgeFile) => Number(audience !== SHARED_KNOWLEDGE);
    return this.files.sort((a, b) => turnOf(a) - turnOf(b));
  }

  /** Takes a path that may be a link, or lie behind one. */
  follow(path: string, origin: Origin, audience?: string): void {
    const target = projectPath(this.root, join(this.root, path));
    const location = join(this.root, target ?? "");
    const refuse = (cause: string) => {
      const fix = `Remove the link${origin === "project" ? ` or its line in ${CONFIG_FILE}` : ""}, or put a copy in its place.`;
      this.troubles.push(trouble("BAD_LINK", path, `${cause}, and is not followed`, fix));
    };
    if (target === undefined) refuse("leads outside the project");
    else if (this.isForeign(target)) refuse("leads out of this space");
    else if (/(?:^|\/)\.git(?:\/|$)/i.test(target)) refuse("leads into git's own files");
    else if (this.open.some((folder) => `${folder}/`.startsWith(`${location}/`))) refuse("is a link that loops");
    else this.take(path, location, origin, audience);
  }

  /** Without an audience, this is a knowledge folder, whose subfolders each name one. */
  enter(path: string, location: string, origin: Origin, audience?: string): void {
    const visit = `${audience} ${location}`;
    if (this.entered.has(visit)) return;
    this.entered.add(visit);
    this.open.push(location);
    const entries = this.orTrouble(path, origin, () => readdirSync(location, { withFileTypes: true })) ?? [];
    for (const entry of entries.sort((a, b) => byCodeUnit(a.name, b.name))) {
      const child = path === "." ? entry.name : `${path}/${entry.name}`;
      if (isLitter(entry.name) || this.isExcluded(child) || (path === "." && isInWorkspace(child))) continue;
      // A name that could start a line of its own in a brief is no name that a person gave.
      if (/[\n\r\u2028\u2029]/.test(entry.name)) {
        this.troubles.push(trouble("UNREADABLE", oneLine(child), "has a line break in its name", "Rename it."));
        continue;
      }
      if (!audience && entry.name === V2_KNOWLEDGE.index) continue;
      const heir = audience ?? (entry.name === V2_KNOWLEDGE.shared ? SHARED_KNOWLEDGE : foldName(entry.name));
      if (entry.isSymbolicLink() && origin !== "shipped") this.follow(child, origin, heir);
      else if (entry.isDirectory()) this.enter(child, `${location}/${entry.name}`, origin, heir);
      else this.take(child, `${location}/${entry.name}`, origin, heir);
    }
    this.open.pop();
  }

  private take(path: string, location: string, origin: Origin, audience?: string): void {
    const stats = this.orTrouble(path, origin, () => statSync(location));
    if (stats?.isDirectory()) this.enter(path, location, origin, audience);
    // A folder that was not made for aidlc also holds images, code and built pages, which are no one's mistake.
    else if (!stats || (origin === "project" && markupOf(path) === "plain")) return;
    else if (!stats.isFile()) this.troubles.push(trouble("UNREADABLE", path, "is not a regular file", "Remove it."));
    else {
      const key = `${stampOf(stats)} ${path}`;
      const isLoose = this.open.length <= 1;
      const reader = (isLoose ? undefined : audience) ?? SHARED_KNOWLEDGE;
      this.files.push({ path, location, origin, audience: reader, bytes: stats.size, key });
    }
  }

  /** Whether it is, or holds, another space's files or the local state. */
  private isForeign(target: string): boolean {
    return isInWorkspace(target) && !foldName(`${target}/`).startsWith(foldName(`${spaceDir(this.space)}/`));
  }

  private orTrouble<T>(path: string, origin: Origin, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      const errno = errnoOf(error);
      const cause = { ELOOP: "is a link that loops", ENOENT: "leads to nothing" }[errno ?? ""];
      const isConfigured = origin === "project" && this.open.length === 0;
      const fix = isConfigured ? `Correct knowledge.folders in ${CONFIG_FILE}.` : "Mend or remove it.";
      this.troubles.push(trouble(cause ? "BAD_LINK" : "UNREADABLE", path, cause ?? `cannot be read (${errno})`, fix));
      return undefined;
    }
  }
}
