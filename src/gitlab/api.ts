import type { IncomingHttpHeaders } from "node:http";
import { interceptors, request } from "undici";
import { createAgent } from "../base/http-agent.ts";
import { parseJson } from "../base/json.ts";
import { readUserFile } from "../base/user-file.ts";
import type { Job } from "./job.ts";

/** Where GitLab's API is, and who asks. */
export interface Access {
  url: string;
  headers: Record<string, string | undefined>;
  ca?: string;
}

export interface Call {
  method?: "POST" | "PUT";
  path: string;
  body?: object;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    /** GitLab's own words. Undefined if something else answered, such as a proxy. */
    readonly reason: string | undefined,
  ) {
    super(`GitLab answered with status ${status}`);
  }
}

/** Calls the project's API with the job token. */
export async function callApi(job: Job, path: string, post?: Record<string, unknown>): Promise<unknown> {
  const ca = job.serverCa && readUserFile(job.serverCa, "CI_SERVER_TLS_CA_FILE");
  const url = `${job.apiUrl}/projects/${encodeURIComponent(job.projectId ?? "")}`;
  const access = { url, headers: { "job-token": job.token }, ca };
  return (await send(access, { method: post && "POST", path, body: post })).json;
}

/** Retries wait as Retry-After says. No redirect is followed, so the token stays with the host that it was given for. */
export async function send(access: Access, call: Call): Promise<{ json: unknown; headers: IncomingHttpHeaders }> {
  // Only a rate limit proves that a POST had no effect.
  const when = call.method === "POST" ? { methods: ["POST"], statusCodes: [429], errorCodes: ["ECONNREFUSED"] } : {};
  const retry = interceptors.retry({
    maxRetries: 3,
    minTimeout: 250,
    maxTimeout: 60_000,
    throwOnError: false,
    ...when,
  });
  const { statusCode, headers, body } = await request(`${access.url}/${call.path}`, {
    dispatcher: createAgent(access.ca).compose(retry),
    method: call.method ?? "GET",
    headers: { ...access.headers, "content-type": call.body && "application/json" },
    body: call.body && JSON.stringify(call.body),
    headersTimeout: 15_000,
    bodyTimeout: 15_000,
    signal: AbortSignal.timeout(90_000),
  });
  if (statusCode >= 300) throw new ApiError(statusCode, reasonIn(await body.text().catch((): string => "")));
  const json = parseJson(await body.text());
  if (json === undefined) throw new Error("GitLab's answer was not JSON");
  return { json, headers };
}

/** A failed validation has an object for its message. */
function reasonIn(text: string): string | undefined {
  const { message, error, error_description: description } = Object(parseJson(text));
  const reason: unknown = message ?? description ?? error;
  return typeof reason === "string" ? reason : JSON.stringify(reason);
}
