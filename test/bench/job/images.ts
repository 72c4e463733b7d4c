import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { baseImage, packageSources, podman } from "../../rig/image.ts";
import { IMAGE_JOB, registryVariables, startPlainRunner } from "../../rig/image-job.ts";
import { startRegistry } from "../../rig/registry.ts";
import { cached } from "../cache.ts";
import { REPOSITORY } from "../paths.ts";

const ASSEMBLE_PEERS = join(import.meta.dirname, "assemble-peers.ts");

const sourcesOf = (...paths) => paths.map((path) => readFileSync(resolve(REPOSITORY, path), "utf8"));

/** A registry's storage, with pawl's image, and with `rsync`, `shipit` and `capistrano` for the peers. */
export async function storeImages(bench) {
  const layouts = await assemblePeers(bench);
  const recipe = sourcesOf(bench.programs.pawl, ".gitlab-ci.yml", "scripts/image/assemble.ts", "scripts/image/push.ts");
  return cached("registry", [layouts, recipe], async (storage) => {
    const registry = await startRegistry(storage);
    await pushImages(registry, layouts).finally(registry.stop);
  });
}

/** pawl's image is pushed by the image job itself. */
async function pushImages(registry, layouts) {
  const runner = await startPlainRunner(registry);
  const job = await runner.run(IMAGE_JOB, registryVariables(registry, "latest")).finally(runner.stop);
  assert.equal(job.exitCode, 0, job.all);
  const access = registry.access.map((option) => option.replace("--", "--dest-"));
  for (const name of readdirSync(layouts)) {
    const [from, to] = [`oci:${join(layouts, name)}`, `docker://${registry.host}/my-group/${name}`];
    await execa("skopeo", ["copy", "--preserve-digests", ...access, from, to]);
  }
}

async function assemblePeers({ work, programs: { shipit } }) {
  const base = await baseImage();
  const shared = ["debian-files", "layout", "node"].map((name) => `scripts/image/${name}.ts`);
  return cached("peers", [base, shipit, sourcesOf(ASSEMBLE_PEERS, ...shared)], (output) => {
    const volumes = [`${REPOSITORY}:${REPOSITORY}:ro`, `${shipit}:${shipit}:ro`, `${output}:${output}`];
    const options = [...volumes.map((volume) => `--volume=${volume}`), ...packageSources(work)];
    return podman([
      "run",
      "--rm",
      ...options,
      base,
      join(REPOSITORY, "node_modules/.bin/tsx"),
      ASSEMBLE_PEERS,
      output,
      shipit,
    ]);
  });
}
