import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { makeProjectApi } from "./gitlab-project-api.ts";

const token = "the-job-token";

/**
 * The endpoints of GitLab's API that pawl calls with a job token, with its error bodies and its cache of listings.
 * Tests change `branches` and `tags`, and queue statuses in `failures`. After a 429 it answers 429 until Retry-After has passed.
 * Any other caller gets the API of `project`. It listens on loopback, or on `socket`.
 */
export async function startGitlabApi({ socket } = {}) {
  const project = makeProjectApi();
  const api = { branches: [], tags: [], deployments: [], failures: [], answered: [], onRequest: () => {} };
  let limitedUntil = 0;

  const listings = new Map();
  const listBranches = ({ search, searchParams }) => {
    const regex = new RegExp(searchParams.get("regex") ?? "", "u");
    if (!listings.has(search)) listings.set(search, api.branches.filter(({ name }) => regex.test(name)).slice(0, 20));
    return [200, listings.get(search)];
  };

  /** Resolves a name as Git does: a tag comes before a branch. */
  const getCommit = (ref) => {
    const named = (kind, list) => list.find(({ name }) => [name, `refs/${kind}/${name}`].includes(ref));
    const found = named("tags", api.tags) ?? named("heads", api.branches);
    return found ? [200, found.commit] : [404, { message: "404 Commit Not Found" }];
  };

  const createDeployment = (body) => {
    const missing = ["environment", "sha", "ref", "tag", "status"].find((name) => body[name] === undefined);
    if (missing) return [400, { error: `${missing} is missing` }];
    return [201, { id: api.deployments.push(body), ...body }];
  };

  const answer = async (request) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const isLimited = Date.now() < limitedUntil;
    const failure = isLimited ? 429 : api.failures.shift();
    if (failure === 429 && !isLimited) limitedUntil = Date.now() + 900;
    if (failure === 429) return [429, "Retry later\n", { "retry-after": 1, "content-type": "text/plain" }];
    if (failure) return [failure, "<html>A page from a proxy</html>", { "content-type": "text/html" }];
    if (!("job-token" in request.headers)) {
      return project.answer(request, url, request.method === "GET" ? undefined : await json(request));
    }
    if (request.headers["job-token"] !== token) return [401, { message: "401 Unauthorized" }];
    const route = `${request.method} ${url.pathname}`;
    if (route === "GET /api/v4/projects/42/repository/branches") return listBranches(url);
    const [, ref] = /^GET \/api\/v4\/projects\/42\/repository\/commits\/([^/]+)$/.exec(route) ?? [];
    if (ref) return getCommit(decodeURIComponent(ref));
    if (route === "POST /api/v4/projects/42/deployments") return createDeployment(await json(request));
    return [404, { message: "404 Project Not Found" }];
  };

  const server = createServer(async (request, response) => {
    api.onRequest();
    const [status, body, headers] = await answer(request);
    api.answered.push(status);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(socket ?? { port: 0, host: "127.0.0.1" });
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  /** The variables of a job on the branch main. */
  const jobEnv = (pipeline) => ({
    CI_API_V4_URL: `${origin}/api/v4`,
    CI_PROJECT_ID: "42",
    CI_JOB_TOKEN: token,
    CI_ENVIRONMENT_NAME: "production",
    CI_COMMIT_BRANCH: "main",
    CI_COMMIT_REF_NAME: "main",
    CI_COMMIT_SHA: commitOf(pipeline),
  });
  return Object.assign(api, { origin, jobEnv, project: project.state });
}

export function commitOf(pipeline) {
  return String(pipeline).padEnd(40, "a");
}
