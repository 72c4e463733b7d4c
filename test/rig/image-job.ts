import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { baseImage, checkout, packageSources, podman } from "./image.ts";

const PIPELINE = parse(readFileSync(join(checkout, ".gitlab-ci.yml"), "utf8"), { logLevel: "error" });

/** What Docker's default profile forbids and podman's allows. Every image builder needs some of these. */
const NAMESPACE_CALLS = ["keyctl", "mount", "pivot_root", "setns", "umount", "umount2", "unshare"];

/** The script of the job `image:build`. */
export const IMAGE_JOB = PIPELINE["image:build"].script;

/** The variables that GitLab and its runner give to a job of the project my-group/pawl. */
export function registryVariables(registry, sha) {
  return {
    ...PIPELINE.variables,
    CI_COMMIT_SHA: sha,
    CI_REGISTRY: registry.host,
    CI_REGISTRY_IMAGE: `${registry.host}/my-group/pawl`,
    CI_REGISTRY_USER: registry.user,
    CI_REGISTRY_PASSWORD: registry.password,
    CI_SERVER_TLS_CA_FILE: registry.ca,
  };
}

/**
 * A job's container on the plainest runner: no privilege, the default seccomp profile, and a checkout that everyone
 * may write to. `run(lines, variables)` runs a script in it, and does not throw.
 */
export async function startPlainRunner(registry) {
  const dir = mkdtempSync(join(tmpdir(), "pawl-runner-"));
  const [builds, profile] = [join(dir, "builds"), join(dir, "seccomp.json")];
  writeFileSync(profile, JSON.stringify(dockersProfile()));
  await copyCheckout(builds);
  const volumes = [`--volume=${builds}:/builds`, `--volume=${registry.ca}:${registry.ca}:ro`, ...packageSources(dir)];
  const options = ["--detach", "--workdir=/builds", `--security-opt=seccomp=${profile}`, ...volumes];
  const { stdout: id } = await podman(["run", ...options, await baseImage(), "sleep", "infinity"]);
  return {
    run(lines, env = {}) {
      const passed = Object.keys(env).flatMap((name) => (env[name] === undefined ? [] : `--env=${name}`));
      return podman(["exec", ...passed, id, "bash", "-ec", lines.join("\n")], { env, all: true, reject: false });
    },
    async stop() {
      await podman(["rm", "--force", "--time=0", id]);
      rmSync(dir, { recursive: true });
    },
  };
}

async function copyCheckout(to) {
  mkdirSync(to);
  const script = `git ls-files -z --cached --others --exclude-standard |
    tar --create --mode=a+rw --ignore-failed-read --null --files-from=- | tar --extract --directory "$0"`;
  await execa("bash", ["-o", "pipefail", "-c", script, to], { cwd: checkout });
}

function dockersProfile() {
  const profile = JSON.parse(readFileSync("/usr/share/containers/seccomp.json", "utf8"));
  for (const rule of profile.syscalls) rule.names = rule.names.filter((name) => !NAMESPACE_CALLS.includes(name));
  return { ...profile, syscalls: profile.syscalls.filter((rule) => rule.names.length > 0) };
}
