// GitLab, public or self-hosted, through `glab`.
import * as z from "zod/mini";
import { readAnswer, readPages } from "./program.ts";
import type { Comment, Forge, Project } from "./table.ts";

const Issue = z.object({
  title: z.string(),
  description: z.nullish(z.string()),
  web_url: z.string(),
  state: z.string(),
});

const Note = z.object({
  author: z.nullish(z.object({ username: z.string() })),
  body: z.string(),
  system: z.optional(z.boolean()),
  internal: z.optional(z.boolean()),
});

/** GitLab writes the system's notes itself. Internal ones are for members only, and the record is for every reader. */
const commentsOf = (notes: z.infer<typeof Note>[]): Comment[] =>
  notes
    .filter(({ system, internal }) => !system && !internal)
    .map(({ author, body }) => ({ author: author?.username || "ghost", text: body }));

const below = ({ path }: Project, rest: string) => `projects/${encodeURIComponent(path)}/${rest}`;

export const GITLAB: Forge = {
  title: "GitLab",
  program: "glab",
  homepage: "https://gitlab.com/gitlab-org/cli",
  hosts: ["gitlab.com", "altssh.gitlab.com"],
  hostVariable: "GITLAB_HOST",

  readIssue(project, number) {
    const [purpose, issue] = [`read #${number}`, below(project, `issues/${number}`)];
    const { title, description, web_url, state } = readAnswer(project, { purpose, args: ["api", issue] }, Issue);
    const notes = readPages(
      project,
      { purpose, args: ["api", "--paginate", `${issue}/notes?sort=asc`] },
      z.array(Note),
    );
    return {
      title,
      body: description ?? "",
      url: web_url,
      isOpen: state !== "closed",
      comments: commentsOf(notes.flat()),
    };
  },
};
