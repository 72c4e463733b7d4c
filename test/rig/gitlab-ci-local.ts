import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import { templates, UNBOUND, withImagePath } from "../../scripts/image-path.ts";
import { podman, podmanEnv } from "./image.ts";

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const OWN_PIPELINE = readFileSync(inCheckout(".gitlab-ci.yml"), "utf8");

/** The commit that a pipeline runs on. */
export const commitOf = (id) => createHash("sha1").update(String(id)).digest("hex");

/** A pipeline with a build job and the component, included once for each set of inputs. */
export const including = (inputSets, rest = {}) =>
  stringify({
    include: inputSets.map((inputs) => ({ component: "$CI_SERVER_FQDN/my-group/pawl/publish@3", inputs })),
    build: {
      stage: "build",
      script: ['mkdir dist && printf "pipeline $CI_PIPELINE_ID" > dist/index.html'],
      artifacts: { paths: ["dist"] },
    },
    ...rest,
  });

/**
 * A GitLab project that lasts for one test and runs `ci` under gitlab-ci-local, with GitLab's address on loopback.
 * `variables` are its CI/CD variables. Jobs run in `images` ({ pawl, helper }) if given, and else in a shell.
 * `prefix` is a command to run them under.
 */
export async function createProject(ci, { variables = {}, files = {}, images, prefix = [] } = {}) {
  const top = mkdtempSync(join(tmpdir(), "pawl-project-"));
  onTestFinished(() => rmSync(top, { recursive: true, force: true }));
  const [dir, home] = [join(top, "project"), join(top, "home")];
  const write = (path, content) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  };
  const api = await startDeploymentsApi();
  const env = { PATH: `${home}:${process.env.PATH}`, HOME: home, ...podmanEnv };
  const git = (...args) => execa("git", args, { cwd: dir, env, extendEnv: false });
  mkdirSync(home);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = operator\nemail = operator@example.invalid\n");
  writeFileSync(join(home, "pawl"), `#!${process.execPath}\nrequire(${JSON.stringify(inCheckout("dist/pawl.cjs"))})`, {
    mode: 0o755,
  });

  // gitlab-ci-local reads a component from the checkout only if it names this project's origin and HEAD.
  for (const path of templates()) write(path, withImagePath(readFileSync(inCheckout(path), "utf8"), UNBOUND));
  for (const [path, content] of Object.entries(files)) write(path, content);
  await git("init", "--initial-branch=main");
  await git("remote", "add", "origin", `${api.url}/my-group/pawl.git`);
  await git("add", ".");
  await git("commit", "--message=Start");
  await git("update-ref", "refs/remotes/origin/main", "HEAD");
  await git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
  const { stdout: sha } = await git("rev-parse", "HEAD");
  write(".gitlab-ci.yml", ci.replace(/(?<=\/(?:publish|preview)@)(\d|\$CI_COMMIT_SHA)/g, sha));
  writeFileSync(join(top, "variables.yml"), stringify(variables));
  const executor = images ? await containerOptions(images, sha, dir) : ["--force-shell-executor"];

  const runner = [...prefix, process.execPath, inCheckout("node_modules/gitlab-ci-local/dist/index.js")];

  function pipeline(id, pipelineVariables = {}) {
    const given = {
      CI_PIPELINE_ID: id,
      CI_COMMIT_SHA: commitOf(id),
      CI_JOB_TOKEN: "job-token-of-the-test",
      CI_REGISTRY: "localhost",
      ...pipelineVariables,
    };
    const stateDir = `.pipeline-${id}`;
    const options = [
      ...["--home", home, "--state-dir", stateDir, "--variables-file", "../variables.yml"],
      ...["--no-color", "--shell-isolation", "--no-artifacts-to-source", ...executor],
      ...["--ignore-predefined-vars", Object.keys(given).join()],
      ...Object.entries(given).map(([name, value]) => `--variable=${name}=${value}`),
    ];
    const call = (args, reject) =>
      execa(runner[0], [...runner.slice(1), ...args, ...options], {
        cwd: dir,
        env,
        extendEnv: false,
        all: true,
        reject,
      });
    const runJobs = async (args) => results(await call(args, false));
    return {
      /** Runs the whole pipeline, clicking the given manual jobs as they come up. */
      run: (...clicks) => runJobs(clicks.map((job) => `--manual=${job}`)),
      /** Runs these jobs alone, as a click or a retry does. */
      play: (...jobs) => runJobs(jobs),
      /** The jobs that the rules let in, by name, as they are after `include` and `extends`. */
      async jobs() {
        const listed = JSON.parse((await call(["--list-json"], true)).stdout).filter(({ when }) => when !== "never");
        const expanded = parse(readFileSync(join(dir, stateDir, "expanded-gitlab-ci.yml"), "utf8"));
        return Object.fromEntries(listed.map(({ name, when }) => [name, { ...expanded[name], when }]));
      },
      dropArtifacts: () => rmSync(join(dir, stateDir, "artifacts"), { recursive: true }),
    };
  }
  return { dir, sha, env, git, write, pipeline, deployments: api.deployments, apiUrl: `${api.url}/api/v4` };
}

/** gitlab-ci-local exits 0 after some failures, so its closing PASS, WARN and FAIL lines decide. */
function results({ all: log }) {
  const lines = [...log.matchAll(/^ (PASS|WARN|FAIL) +(\S+)/gm)];
  if (lines.length === 0) throw new Error(`gitlab-ci-local ran no job:\n${log}`);
  return { log, status: Object.fromEntries(lines.map(([, status, job]) => [job, status])) };
}

/** Puts the image where the component looks for it by default: in the top-level group, under its own commit. */
async function containerOptions({ pawl, helper }, sha, dir) {
  const pinned = `localhost/my-group/pawl:${sha}`;
  await podman(["tag", pawl, pinned]);
  onTestFinished(async () => {
    await removeContainersOf(dir);
    await podman(["untag", pinned, pinned]);
  });
  // --no-umask keeps the image's own user; without it every job runs as root.
  return ["--container-executable=podman", `--helper-image=${helper}`, "--network=host", "--no-umask"];
}

/** gitlab-ci-local's own clean-up fails under podman. Removing a job's volumes takes its containers with them. */
async function removeContainersOf(dir) {
  const { stdout: ids } = await podman(["ps", "--all", "--quiet"], { lines: true });
  const { stdout } = await podman(["container", "inspect", ...ids], { reject: false });
  const ours = JSON.parse(stdout || "[]").filter(({ Config }) => Config.Env.includes(`GCL_PROJECT_DIR_ON_HOST=${dir}`));
  const volumes = ours.flatMap(({ Mounts }) => Mounts.map(({ Name }) => Name));
  if (volumes.length > 0) await podman(["volume", "rm", "--force", ...volumes]);
}

/** Takes `POST /projects/:id/deployments`, the one call that pawl makes in these pipelines. */
async function startDeploymentsApi() {
  const deployments = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const known = request.method === "POST" && /^\/api\/v4\/projects\/\d+\/deployments$/.test(request.url);
    if (known) deployments.push(JSON.parse(body));
    response.writeHead(known ? 201 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(known ? { id: deployments.length } : { message: "404 Not Found" }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => once(server.close(), "close"));
  return { url: `http://127.0.0.1:${server.address().port}`, deployments };
}
