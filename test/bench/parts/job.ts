import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { componentJobs, scriptOf } from "../job/component.ts";
import { measure } from "../measure.ts";
import { checkedPublish, remove, settle } from "../root.ts";
import { rounds } from "../rounds.ts";
import { PROJECT } from "../tools/pawl.ts";
import { openTool, TOOLS } from "../tools/tools.ts";

const PEER_IMAGES = { "tuned-rsync": "rsync", script: "rsync", shipit: "shipit", capistrano: "capistrano" };

export const JOBS = {
  prestage: "pawl with `prestage`",
  pawl: "pawl",
  ...Object.fromEntries(Object.keys(PEER_IMAGES).map((name) => [name, TOOLS[name].title])),
};

/** Times each tool's whole job, from the click: the image's pull, the artifact's unzipping, and the job's script. */
export async function timeJobs(bench) {
  const { build, plan, record, runner } = bench;
  const peers = Object.keys(PEER_IMAGES).filter((name) => plan.tools.includes(name));
  const jobs = [await pawlJob(bench, "prestage"), await pawlJob(bench, "pawl")];
  for (const name of peers) jobs.push(await peerJob(bench, name));
  const playRound = rounds(plan);
  for (let run = 0; run < plan.runs.job; run++) {
    build.rebuild();
    await zipArtifact(bench);
    await playRound(jobs, run, async (job) => {
      try {
        await settle(job.tool.root);
        const pulls = await runner.pull(job.image);
        await job.beforeTheClick?.();
        const unzip = await makeWorkspace(bench, job.hasArtifact);
        const { ms: script, sent } = await checkedPublish(job.tool, build, job.run);
        const [cold, warm] = [pulls.coldPull, pulls.warmPull].map((pull) => pull + unzip + script);
        record({ tool: job.name }, { ms: cold, warm, ...pulls, unzip, script, sent });
      } finally {
        await runner.discard();
      }
    });
  }
}

/** The component's own job, as the image's own user. */
async function pawlJob(bench, name) {
  const { build, dir, links, runner } = bench;
  const { sshd, ports, time } = links.relay;
  const prestage = name === "prestage";
  const tool = openTool("pawl", bench, { label: name });
  await tool.warmUp();
  const inputs = { target: sshd.target(tool.root, { via: ports[0] }), url: "", no_check: true, prestage };
  const jobs = await componentJobs(join(dir, `${name}-pipeline`), inputs);
  const run = (job) => {
    const [CI_SERVER_HOST, CI_PROJECT_ID] = PROJECT.split("/");
    const { script, variables } = scriptOf(jobs[job], {
      ...{ GITLAB_CI: "true", CI_JOB_MANUAL: "true", CI_ENVIRONMENT_NAME: "production", CI_SERVER_HOST, CI_PROJECT_ID },
      CI_PIPELINE_ID: build.pipeline,
      PAWL_SSH_KEY: readFileSync(sshd.key, "base64"),
      PAWL_KNOWN_HOSTS: readFileSync(sshd.knownHosts, "utf8"),
    });
    const env = Object.entries(variables).map(([key, value]) => `--env=${key}=${value}`);
    const options = [...env, `--volume=${workspaceOf(bench)}:/builds`, "--workdir=/builds"];
    return time([...runner.container("pawl", options), "bash", "-ec", script]);
  };
  const stage = async () => {
    await makeWorkspace(bench, true);
    await run("production:stage");
  };
  const click = () => run("production:publish");
  return {
    name,
    tool,
    image: "pawl",
    hasArtifact: !prestage,
    beforeTheClick: prestage ? stage : undefined,
    run: click,
  };
}

/** A peer's command, on the unzipped artifact. The usual job is what a target is held to, so it is always repeated. */
async function peerJob(bench, name) {
  const { build, dir, links, runner } = bench;
  await openTool(name, bench).warmUp();
  const artifact = Object.create(build, { dir: { value: join(workspaceOf(bench), "dist") } });
  const tool = openTool(name, { ...bench, build: artifact });
  const image = PEER_IMAGES[name];
  const volumes = [workspaceOf(bench), join(dir, name), dirname(links.relay.sshd.key)].map(
    (path) => `--volume=${path}:${path}`,
  );
  const time = (command) => links.relay.time([...runner.container(image, ["--user=0", ...volumes]), ...command]);
  const slow = tool.slow && name !== "script";
  return { name, tool, image, slow, hasArtifact: true, run: () => tool.publish({ ...links.relay, time }) };
}

const workspaceOf = ({ dir }) => join(dir, "workspace");

async function zipArtifact({ build, dir }) {
  await remove(join(dir, "artifact.zip"));
  await execa("zip", ["--quiet", "--recurse-paths", "--symlinks", join(dir, "artifact.zip"), "."], { cwd: build.dir });
}

/** Empties the job's directory, and unzips the artifact there if the job has it. Gives the time of the unzipping. */
async function makeWorkspace(bench, hasArtifact) {
  const workspace = workspaceOf(bench);
  await remove(workspace);
  mkdirSync(workspace);
  chmodSync(workspace, 0o777);
  if (!hasArtifact) return 0;
  return (await measure(["unzip", "-q", join(bench.dir, "artifact.zip"), "-d", join(workspace, "dist")])).ms;
}
