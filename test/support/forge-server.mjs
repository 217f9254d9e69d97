// As much of GitHub's and GitLab's APIs as the real `gh` and `glab` need here: forge-server.mjs <state file>
// It is a process of its own because tests wait for the CLI synchronously. They share its state through the file.
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const stateFile = process.argv[2];
/** Far below what the programs ask for, so that every longer list comes in pages. */
const PAGE = 2;

const FAILURES = {
  login: [401, { message: "Bad credentials" }],
  "rate limit": [429, { message: "API rate limit exceeded" }],
  nonsense: [200, "<html>Sign in to the network</html>"],
};

const connection = (nodes, after) => {
  const end = Number(after ?? 0) + PAGE;
  const pageInfo = { hasNextPage: end < nodes.length, endCursor: String(end) };
  return { nodes: nodes.slice(end - PAGE, end), totalCount: nodes.length, pageInfo };
};
const whole = (nodes) => ({ nodes, totalCount: nodes.length, pageInfo: { hasNextPage: false } });

function openPull(state, fields) {
  const pull = { number: 100 + state.pulls.length, state: "open", threads: [], ...fields };
  state.pulls.push(pull);
  return pull;
}

function github(state, { pathname }, { query = "", variables = {}, ...body }) {
  const repository = `${variables.owner}/${variables.repo ?? variables.name}`;
  const pullOf = (pull) => ({
    number: pull.number,
    title: pull.title,
    body: pull.body,
    id: `PR_${pull.number}`,
    url: `http://github.localhost/${pull.repository}/pull/${pull.number}`,
    state: pull.state.toUpperCase(),
    isDraft: pull.draft,
    isCrossRepository: pull.head.includes(":"),
    baseRefName: pull.base,
    headRefName: pull.head.replace(/.*:/, ""),
    headRepositoryOwner: { login: pull.head.includes(":") ? pull.head.split(":")[0] : pull.repository.split("/")[0] },
  });
  const said = ({ author, body }) => ({ author: { login: author }, body });
  const found = (fields) => [200, { data: { repository: fields } }];

  if (query.includes("updatePullRequest")) {
    state.pulls.find(({ number }) => `PR_${number}` === variables.id).body = variables.body;
    return [200, { data: { updatePullRequest: { clientMutationId: null } } }];
  }
  const [, target] = /^\/repos\/(.+)\/pulls$/.exec(pathname) ?? [];
  if (target) return [201, { html_url: pullOf(openPull(state, { repository: target, ...body })).url }];
  if (query.includes("IssueByNumber")) {
    const issue = issueIn(state, repository, variables.number);
    const message = `Could not resolve to an issue or pull request with the number of ${variables.number}.`;
    if (!issue)
      return [200, { data: { repository: { hasIssuesEnabled: true } }, errors: [{ type: "NOT_FOUND", message }] }];
    const url = `http://github.localhost/${repository}/issues/${issue.number}`;
    const comments = whole(issue.comments.map(said));
    return found({
      hasIssuesEnabled: true,
      issue: { __typename: "Issue", ...issue, state: issue.state.toUpperCase(), url, comments },
    });
  }
  if (query.includes("RepositoryInfo")) {
    const owner = { login: variables.owner };
    return found({
      id: repository,
      name: variables.name,
      owner,
      viewerPermission: "WRITE",
      defaultBranchRef: { name: "main" },
    });
  }
  if (query.includes("PullRequestCreate")) {
    const { repositoryId, baseRefName, headRefName, title, body, draft } = variables.input;
    const { id, url } = pullOf(
      openPull(state, { repository: repositoryId, base: baseRefName, head: headRefName, title, body, draft }),
    );
    return [200, { data: { createPullRequest: { pullRequest: { id, url } } } }];
  }
  if (query.includes("reviewThreads")) {
    const { threads, reviews = [] } = state.pulls.find(({ number }) => number === variables.number);
    const nodes = threads.map(({ path, line, resolved = false, outdated = false, comments }, index) => ({
      id: `T${index}`,
      isResolved: resolved,
      isOutdated: outdated,
      path,
      line: outdated ? null : line,
      originalLine: line,
      comments: whole(comments.map(said)),
    }));
    const summaries = reviews.map((review) => ({ ...said(review), state: review.state }));
    return found({
      pullRequest: { reviews: { nodes: summaries }, reviewThreads: connection(nodes, variables.endCursor) },
    });
  }
  if (/PullRequest(?:List|ForBranch)/.test(query)) {
    const states = variables.state ?? variables.states ?? ["OPEN"];
    const head = variables.headBranch ?? variables.headRefName;
    const pulls = state.pulls.filter((pull) => pull.repository === repository).map(pullOf);
    return found({
      pullRequests: whole(pulls.filter((pull) => pull.headRefName === head && states.includes(pull.state))),
    });
  }
  return [200, { data: { viewer: { login: "tester" } } }];
}

function gitlab(state, url, body, method) {
  const [, project = "", kind, number, part] =
    /^\/api\/v4\/projects\/([^/]+)(?:\/(\w+)(?:\/(\d+)(?:\/(\w+))?)?)?$/.exec(url.pathname) ?? [];
  // A project's number is its place in this list, from 1.
  const projects = [state.repository, state.fork];
  const repository = projects[Number(project) - 1] ?? decodeURIComponent(project);
  const paged = (items) => {
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", page + 1);
    return [
      200,
      items.slice((page - 1) * PAGE, page * PAGE),
      page * PAGE < items.length ? { link: `<${url}>; rel="next"` } : {},
    ];
  };
  const said = ({ author, ...note }) => ({ author: { username: author }, system: false, ...note });
  const pullOf = (pull) => ({
    iid: pull.number,
    title: pull.title,
    description: pull.body,
    state: pull.state === "open" ? "opened" : pull.state,
    source_branch: pull.head.replace(/.*:/, ""),
    source_project_id: pull.head.includes(":") ? 2 : 1,
    web_url: `${url.origin}/${pull.repository}/-/merge_requests/${pull.number}`,
  });
  const missing = [404, { message: "404 Not found" }];

  if (!project) return [200, { username: "tester" }];
  if (!kind) return [200, { id: projects.indexOf(repository) + 1, default_branch: "main" }];
  if (kind === "issues") {
    const issue = issueIn(state, repository, Number(number));
    if (!issue) return missing;
    if (part) return paged(issue.comments.map(said));
    const web_url = `${url.origin}/${repository}/-/issues/${number}`;
    return [
      200,
      {
        id: 1,
        iid: issue.number,
        confidential: issue.confidential,
        title: issue.title,
        description: issue.body || null,
        state: issue.state === "open" ? "opened" : "closed",
        web_url,
      },
    ];
  }
  if (method === "POST") {
    const { source_branch, target_branch: base, target_project_id, title, description } = body;
    const target = projects[target_project_id - 1] ?? repository;
    const head = target === repository ? source_branch : `${repository.split("/")[0]}:${source_branch}`;
    return [
      201,
      pullOf(
        openPull(state, {
          repository: target,
          base,
          head,
          title,
          body: description,
          draft: title.startsWith("Draft: "),
        }),
      ),
    ];
  }
  if (!number) {
    const asked = (pull) =>
      ["source_branch", "state"].every((key) => [null, pull[key]].includes(url.searchParams.get(key)));
    return paged(
      state.pulls
        .filter((pull) => pull.repository === repository)
        .map(pullOf)
        .filter(asked),
    );
  }
  const pull = state.pulls.find((each) => each.number === Number(number));
  if (!pull) return missing;
  if (method === "PUT") pull.body = body.description;
  if (!part) return [200, pullOf(pull)];
  return paged(
    pull.threads.map(({ path, line, resolved = false, comments }, index) => ({
      id: `T${index}`,
      notes: comments.map((note) => ({
        ...said(note),
        resolvable: true,
        resolved,
        position: path && { new_path: path, new_line: line },
      })),
    })),
  );
}

function issueIn(state, repository, number) {
  const issue = state.issues.find(
    (each) => each.number === number && (each.repository ?? state.repository) === repository,
  );
  return issue && { body: "", state: "open", comments: [], ...issue };
}

const server = createServer(async (request, response) => {
  const sent = await text(request);
  const state = JSON.parse(readFileSync(stateFile, "utf8"));
  const url = new URL(request.url, `http://${request.headers.host}`);
  const body = JSON.parse(sent || "{}");
  const writes = body.query ? /^\s*mutation/.test(body.query) : request.method !== "GET";
  state.requests.push({ host: url.host, path: url.pathname, writes });
  const serve = url.pathname.startsWith("/api/v4/") ? gitlab : github;
  const [status, answer, headers] = FAILURES[state.failure] ?? serve(state, url, body, request.method);
  writeFileSync(stateFile, JSON.stringify(state));
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
});
// It is the programs' proxy too, and forwards nothing, so they reach no other host.
server.on("connect", (_, socket) => socket.destroy());
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
// The test has ended, however it did.
process.stdin.on("end", () => process.exit()).resume();
