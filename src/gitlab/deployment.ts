import { log } from "../base/log.ts";
import { errorText } from "../base/text.ts";
import type { Facts } from "../protocol/reply.ts";
import { canCallApi, type Job } from "./job.ts";

/** Makes GitLab's environment page show the live commit. A failure here changes no outcome. */
export async function recordDeployment(job: Job, { live, passport }: Facts): Promise<void> {
  if (!canCallApi(job) || !job.environment || !live) return;
  try {
    if (!passport?.commit || !passport.ref) throw new Error("its commit is not known");
    const { callApi } = await import("./api.ts");
    const { commit: sha, ref, tag = false } = passport;
    await callApi(job, "deployments", { environment: job.environment, sha, ref, tag, status: "success" });
    log.info(`GitLab's environment page now shows commit ${sha.slice(0, 8)}.`, { event: "deployment-recorded", sha });
  } catch (error) {
    log.warn(`GitLab's environment page does not show that ${live} is live: ${errorText(error)}.`, {
      event: "deployment-not-recorded",
      live,
    });
  }
}
