// GitHub and GitHub Enterprise, through `gh`.
import * as z from "zod/mini";
import { foldName } from "../../core/text/phrases.ts";
import { readAnswer, readPages, runProgram } from "./program.ts";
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

const Pulls = z.array(
  z.object({
    number: z.number(),
    url: z.string(),
    body: z.string(),
    headRepositoryOwner: z.nullish(z.object({ login: z.string() })),
  }),
);

const THREADS = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $endCursor) {
    nodes { isResolved isOutdated path line originalLine comments(first: 100) { nodes { author { login } body state } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`.replace(/\s+/g, " ");

const Thread = z.object({
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  path: z.nullish(z.string()),
  line: z.nullish(z.number()),
  originalLine: z.nullish(z.number()),
  comments: z.object({ nodes: z.array(z.extend(Said, { state: z.optional(z.string()) })) }),
});

const ThreadPage = z.object({
  data: z.object({
    repository: z.object({ pullRequest: z.object({ reviewThreads: z.object({ nodes: z.array(Thread) }) }) }),
  }),
});

const ownerOf = ({ path }: Project) => path.slice(0, path.indexOf("/"));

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

  findPull(project, head) {
    const args = [
      "pr",
      "list",
      inRepository(project),
      `--head=${head.branch}`,
      "--json",
      "number,url,body,headRepositoryOwner",
    ];
    // Other people's forks may have a branch of the same name.
    return readAnswer(project, { purpose: "look for the pull request", args }, Pulls).find(
      ({ headRepositoryOwner }) => foldName(headRepositoryOwner?.login ?? "") === foldName(ownerOf(head.project)),
    );
  },

  openDraft(project, { head, base, title, body }) {
    const from = head.project.path === project.path ? head.branch : `${ownerOf(head.project)}:${head.branch}`;
    const args = [
      "pr",
      "create",
      inRepository(project),
      "--draft",
      `--base=${base}`,
      `--head=${from}`,
      `--title=${title}`,
      "--body-file=-",
    ];
    return runProgram(project, { purpose: "open the draft", args, input: body }).trim();
  },

  replaceBody(project, { number }, body) {
    // `gh pr edit` also asks for the repository's projects, which many tokens may not read.
    const args = ["api", "--method=PATCH", `repos/${project.path}/pulls/${number}`, "--input=-"];
    runProgram(project, { purpose: "update the description", args, input: JSON.stringify({ body }) });
  },

  readOpenThreads(project, { number }) {
    const [owner, name] = project.path.split("/");
    const fields = [`query=${THREADS}`, `owner=${owner}`, `name=${name}`].flatMap((field) => ["-f", field]);
    const args = ["api", "graphql", "--paginate", ...fields, "-F", `number=${number}`];
    return readPages(project, { purpose: "read the review threads", args }, ThreadPage)
      .flatMap(({ data }) => data.repository.pullRequest.reviewThreads.nodes)
      .filter(({ isResolved }) => !isResolved)
      .map(({ path, line, originalLine, isOutdated, comments }) => ({
        path: path ?? undefined,
        line: line ?? originalLine ?? undefined,
        outdated: isOutdated || undefined,
        // A pending comment belongs to a review that the person has not submitted.
        comments: comments.nodes.filter(({ state }) => state !== "PENDING").map(commentOf),
      }));
  },
};
