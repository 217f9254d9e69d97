// GitHub and GitHub Enterprise, through `gh`.
import * as z from "zod/mini";
import { readAnswer } from "./program.ts";
import type { Comment, Forge, Project } from "./table.ts";

/** A deleted account leaves comments without an author. */
const Said = z.object({ author: z.nullish(z.object({ login: z.string() })), body: z.string() });

const Issue = z.object({
  title: z.string(),
  body: z.string(),
  url: z.string(),
  state: z.string(),
  comments: z.array(z.extend(Said, { isMinimized: z.optional(z.boolean()) })),
});

const commentOf = ({ author, body }: z.infer<typeof Said>): Comment => ({
  author: author?.login || "ghost",
  text: body,
});

const inRepository = ({ host, path }: Project) => `--repo=${host}/${path}`;

export const GITHUB: Forge = {
  title: "GitHub",
  program: "gh",
  homepage: "https://cli.github.com",
  hosts: ["github.com", "ssh.github.com"],
  hostVariable: "GH_HOST",

  readIssue(project, number) {
    const args = ["issue", "view", String(number), inRepository(project), "--json", "title,body,url,state,comments"];
    const { state, comments, ...issue } = readAnswer(project, { purpose: `read #${number}`, args }, Issue);
    // A maintainer has hidden the minimised ones, as spam or as outdated.
    return {
      ...issue,
      isOpen: state === "OPEN",
      comments: comments.filter((each) => !each.isMinimized).map(commentOf),
    };
  },
};
