import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { log } from "../base/log.ts";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { errorText, quote } from "../base/text.ts";
import { canCallApi, type Job } from "./job.ts";

const branchSchema = z.object({ name: z.string(), protected: z.boolean() });

type Branch = z.output<typeof branchSchema>;

export function checkCanAskForHead(job: Job): void {
  if (canCallApi(job) && job.branch && job.commit) return;
  throw invalid(
    "--require-head needs a branch pipeline's CI_API_V4_URL, CI_PROJECT_ID, CI_JOB_TOKEN, CI_COMMIT_BRANCH and CI_COMMIT_SHA.\nLeave it out for tags, and outside CI.",
  );
}

/** Whether the job's commit is still the head of its protected branch. Logs why not. */
export async function isHead(job: Job): Promise<boolean> {
  const objection = await findObjection(job, job.branch ?? "").catch((error: unknown): never => {
    throw new OutcomeError(
      "failed",
      `GitLab could not say where ${quote(job.branch ?? "")} is: ${errorText(error)}.\nThe site did not change. Try again; if it stays so, check that job tokens may read branches and commits on this GitLab.`,
    );
  });
  if (objection) log.info(objection, { event: "not-head", branch: job.branch });
  return objection === undefined;
}

async function findObjection(job: Job, name: string): Promise<string | undefined> {
  const branch = await findBranch(job, name);
  if (!branch) return `The branch ${quote(name)} no longer exists.`;
  if (!branch.protected) return `The branch ${quote(name)} is not protected.`;
  const head = await headOf(job, name);
  return head === job.commit ? undefined : `The head of ${quote(name)} is now ${quote(head)}.`;
}

/** Only the listing tells a job token whether a branch is protected: it may not fetch one by name. */
async function findBranch(job: Job, name: string): Promise<Branch | undefined> {
  const { callApi } = await import("./api.ts");
  // GitLab caches each query's answer for 30 s. No branch's name has a "~", so that half only makes the query new.
  const regex = `^${name.replace(/[$()+.{|}\]]/g, "\\$&")}$|~${randomUUID()}`;
  const branches = z
    .array(branchSchema)
    .safeParse(await callApi(job, `repository/branches?${new URLSearchParams({ regex })}`)).data;
  if (!branches) throw new Error("its answer was not a list of branches");
  return branches.find((branch: Branch): boolean => branch.name === name);
}

/** GitLab never caches this. By the short name, Git would take a tag before the branch. */
async function headOf(job: Job, name: string): Promise<string> {
  const { callApi } = await import("./api.ts");
  const answer = await callApi(job, `repository/commits/${encodeURIComponent(`refs/heads/${name}`)}?stats=false`);
  const commit = z.object({ id: z.string() }).safeParse(answer).data;
  if (!commit) throw new Error("its answer was not a commit");
  return commit.id;
}
