import * as z from "zod/mini";
import { log } from "../base/log.ts";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { errorText, quote } from "../base/text.ts";
import type { Job } from "./job.ts";

const branchSchema = z.object({ name: z.string(), protected: z.boolean(), commit: z.object({ id: z.string() }) });
const maxPages: number = 100;

type Branch = z.output<typeof branchSchema>;

export function checkCanAskForHead({ apiUrl, projectId, token, branch, commit }: Job): void {
  if (apiUrl && projectId && token && branch && commit) return;
  throw invalid(
    "--require-head needs a branch pipeline's CI_API_V4_URL, CI_PROJECT_ID, CI_JOB_TOKEN, CI_COMMIT_BRANCH and CI_COMMIT_SHA.\nLeave it out for tags, and outside CI.",
  );
}

/** Whether the job's commit is still the head of its protected branch. Logs why not. */
export async function isHead(job: Job): Promise<boolean> {
  const name = quote(job.branch ?? "");
  const branch = await findBranch(job).catch((error: unknown): never => {
    throw new OutcomeError(
      "failed",
      `GitLab could not say where ${name} is: ${errorText(error)}.\nThe site did not change. Try again; if it stays so, check that job tokens may list branches on this GitLab.`,
    );
  });
  if (!branch) log.info(`The branch ${name} no longer exists.`);
  else if (!branch.protected) log.info(`The branch ${name} is not protected.`);
  else if (branch.commit.id !== job.commit) log.info(`The head of ${name} is now ${quote(branch.commit.id)}.`);
  else return true;
  return false;
}

/** A job token may list branches, but not fetch one by name. */
async function findBranch(job: Job): Promise<Branch | undefined> {
  const { callApi } = await import("./api.ts");
  let page: string | undefined = "1";
  for (let count = 0; page; count++) {
    if (count === maxPages) throw new Error("too many branches have a name like it");
    const query = new URLSearchParams({ search: job.branch ?? "", per_page: "100", page });
    const { body, nextPage } = await callApi(job, `repository/branches?${query}`);
    const branches = z.array(branchSchema).safeParse(body).data;
    if (!branches) throw new Error("its answer was not a list of branches");
    const found = branches.find((branch: Branch): boolean => branch.name === job.branch);
    if (found) return found;
    page = nextPage;
  }
  return undefined;
}
