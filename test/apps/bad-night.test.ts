import { appendFileSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { TEMPLATE } from "../../scripts/image-path.ts";
import { commitOf } from "../rig/gitlab-api.ts";
import { inCheckout } from "../rig/gitlab-ci-local.ts";
import { needRoot } from "../rig/namespace.ts";
import { bundle, startPawl } from "../rig/pawl.ts";
import { makeUserSite } from "../rig/users.ts";

const project = "https://gitlab.example.com/my-group/site";

beforeEach(({ skip }) => needRoot({ skip }));

/** From now on, the site's commands run as this user's clicks in this pipeline. */
function enterJob(site, id, user) {
  Object.assign(site.env, {
    CI_PIPELINE_ID: String(id),
    CI_PIPELINE_URL: `${project}/-/pipelines/${id}`,
    CI_JOB_URL: `${project}/-/jobs/${id}0`,
    CI_JOB_MANUAL: "true",
    CI_COMMIT_SHA: commitOf(id),
    CI_ENVIRONMENT_NAME: "production",
    GITLAB_USER_LOGIN: user,
  });
  return site;
}

test("a stale publish points to the return job only if its release has been live and is still there", async () => {
  const site = await makeUserSite({ env: { PAWL_KEEP_RELEASES: "2" } });
  for (const id of [101, 102, 104]) await site.publish(id);
  const message = async (id) => (await site.publish(id)).message;
  expect(await message(102)).toMatch(/live again: pawl rollback --expect current --to 102-\w+ --reason/);
  enterJob(site, 102, "developer");
  expect(await message(102)).toContain(
    `production:return-to-this-release in this pipeline: ${project}/-/pipelines/102`,
  );
  for (const id of [101, 103]) expect(await message(id)).not.toContain("live again");

  await site.rollback(104);
  expect(await message(104)).toMatch(/was rolled back.*To make 104-\w+ live again/s);
  await site.as.deploy("rm -r releases/104-*");
  expect(await message(104)).not.toContain("live again");
});

test("a return says whether it went back, forward or nowhere, and advises only what a job can do", async () => {
  const site = await makeUserSite();
  const returnTo = async (id) => (await enterJob(site, id, "operator").rollback("current", "--to", id)).message;
  expect(await returnTo(101)).toContain("There is no release to go back from.");
  for (const id of [101, 103]) await site.publish(id);
  expect(await returnTo(101)).toMatch(/^101-\w+ is live again, in place of 103-\w+\. /);
  expect(await returnTo(103)).toMatch(/^103-\w+ is live again, in place of 101-\w+, which does not count as rolled/);
  expect(await returnTo(103)).toMatch(/^103-\w+ was live already\. The site did not change\.$/);
  expect(await returnTo(104)).toMatch(/has not been published.*the job production:publish/s);
  expect(await returnTo(102)).toMatch(/never been live.*Run production:return-to-this-release in the pipeline of/s);
});

test("in a child pipeline, the return job means the parent's release", async () => {
  const site = await makeUserSite();
  const { release } = await site.publish(101);
  await site.publish(102);
  const jobs = parseAllDocuments(readFileSync(inCheckout(TEMPLATE), "utf8"))[1].toJS();
  const { script } = jobs["$[[ inputs.environment ]]:return-to-this-release"];
  const child = { CI_PIPELINE_SOURCE: "parent_pipeline", PAWL_PIPELINE_ID: "101" };
  const env = { ...enterJob(site, 105, "operator").env, ...child };
  const shell = ["-c", `pawl() { "$0" '${bundle}' "$@"; }; ${script}`, process.execPath];
  await execa("sh", shell, { cwd: site.dir, env, extendEnv: false });
  expect(readFileSync(`${site.dir}/pawl.env`, "utf8")).toBe(`PAWL_OUTCOME=rolled-back\nPAWL_LIVE_RELEASE=${release}\n`);
});

test("status says when each release went live and by whom, the last ten decisions, and what changed", async () => {
  const site = await makeUserSite();
  const compare = (from, to) => `${project}/-/compare/${commitOf(from)}...${commitOf(to)}`;
  const byWhom = ({ releases }) => releases.map(({ went_live_by: who }) => who?.split(" ")[0]);
  const first = await enterJob(site, 101, "first").publish(101);
  expect(await site.run("status")).not.toHaveProperty("compare_url");
  await enterJob(site, 102, "second").publish(102);
  await enterJob(site, 102, "retrier").publish(102);
  await enterJob(site, 103, "stager").run("stage", site.build({ "index.html": "" }));
  const forward = await site.run("status");
  expect([byWhom(forward), forward.compare_url]).toEqual([[undefined, "second", "first"], compare(101, 102)]);

  await enterJob(site, 102, "undoer").rollback(102);
  const { time } = site.journal().at(-1);
  await enterJob(site, 100, "late").publish(100);
  appendFileSync(site.path("journal.jsonl"), manyLike(site.journal().at(-1), 100_000));
  const back = await site.run("status");
  expect([byWhom(back), back.compare_url]).toEqual([[undefined, "second", "undoer"], compare(101, 102)]);
  expect(back.releases.at(-1)).toMatchObject({ release: first.release, went_live_at: time });
  expect(back.decisions.map(({ op }) => Number(op))).toEqual(Array.from({ length: 10 }, (_, n) => 99_990 + n));

  const { stdout, stderr } = await startPawl(["status"], { env: site.env });
  expect(stdout).toMatch(new RegExp(`^${first.release} +live +101a+ +${time} +undoer$`, "m"));
  expect(stdout.match(/stale-rejected \(number\) .* late$/gm)).toHaveLength(10);
  expect(stderr).toContain(compare(101, 102));

  await site.as.deploy("rm -r releases/102-*");
  expect(await site.run("status")).toMatchObject({ compare_url: compare(101, 102) });
});

test("a recovery counts as going live only where the journal had another release live", async () => {
  const site = await makeUserSite();
  const first = await enterJob(site, 101, "first").publish(101);
  await enterJob(site, 102, "second").publish(102);
  const liveBy = async () => (await site.run("status")).releases.find(({ role }) => role === "live").went_live_by;
  await site.as.deploy("echo 105 > max-generation");
  expect(await enterJob(site, 106, "keeper").run("recover", "--keep")).toMatchObject({ outcome: "done" });
  expect(await liveBy()).toMatch(/^second /);
  await site.as.deploy(`ln -sfT releases/${first.release} current`);
  await site.run("recover", "--keep");
  expect(await liveBy()).toMatch(/^keeper /);
});

function manyLike(record, count) {
  const line = (_, index) => `${JSON.stringify({ ...record, op: String(index).padStart(32, "0") })}\n`;
  return Array.from({ length: count }, line).join("");
}
