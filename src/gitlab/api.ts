import { interceptors, request } from "undici";
import { createAgent } from "../base/http-agent.ts";
import { parseJson } from "../base/json.ts";
import { readUserFile } from "../base/user-file.ts";
import type { Job } from "./job.ts";

/** Calls the project's API with the job token. Retries wait as Retry-After says. */
export async function callApi(job: Job, path: string, post?: Record<string, unknown>): Promise<unknown> {
  const ca = job.serverCa && readUserFile(job.serverCa, "CI_SERVER_TLS_CA_FILE");
  // Only a rate limit proves that a POST had no effect.
  const when = post ? { methods: ["POST"], statusCodes: [429], errorCodes: ["ECONNREFUSED"] } : {};
  const retry = interceptors.retry({
    maxRetries: 3,
    minTimeout: 250,
    maxTimeout: 60_000,
    throwOnError: false,
    ...when,
  });
  const { statusCode, body } = await request(
    `${job.apiUrl}/projects/${encodeURIComponent(job.projectId ?? "")}/${path}`,
    {
      dispatcher: createAgent(ca).compose(retry),
      method: post ? "POST" : "GET",
      headers: { "job-token": job.token, "content-type": post && "application/json" },
      body: post && JSON.stringify(post),
      headersTimeout: 15_000,
      bodyTimeout: 15_000,
      signal: AbortSignal.timeout(90_000),
    },
  );
  if (statusCode >= 300) throw new Error(`GitLab answered with status ${statusCode}`);
  const json = parseJson(await body.text());
  if (json === undefined) throw new Error("GitLab's answer was not JSON");
  return json;
}
