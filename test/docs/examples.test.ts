import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { secretsOf, startVps } from "../component/vps.ts";
import { createProject, inCheckout } from "../rig/gitlab-ci-local.ts";
import { buildVpsImage, cannotRunImages, podman } from "../rig/image.ts";
import { blocks } from "../rig/manual.ts";
import { bundle, scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const vite = inCheckout("node_modules/.bin/vite");
const viteProject = {
  "index.html": '<!doctype html><title>Shop</title><script type="module" src="/main.js"></script>',
  "main.js": 'document.body.append("Hello");',
  "package.json": JSON.stringify({ scripts: { build: `${vite} build` } }),
  "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
};

/** A container with no network but its own loopback, where the README's names are that loopback. */
async function rentVps(dist) {
  const hosts = ["example.com", "vps.example.com"].map((name) => `--add-host=${name}:127.0.0.1`);
  const mounts = [`--volume=${bundle}:/usr/local/bin/pawl:ro`, `--volume=${dist}:/root/dist:ro`];
  const { stdout: id } = await podman([
    "run",
    "--detach",
    "--network=none",
    ...hosts,
    ...mounts,
    await buildVpsImage(),
    "sleep",
    "600",
  ]);
  onTestFinished(() => podman(["rm", "--force", "--time=0", id]));
  const run = (script, options) =>
    podman(["exec", "--workdir=/root", id, "bash", "-ec", script], { all: true, ...options });
  await run("service ssh start");
  return run;
}

test.skipIf(cannotRunImages)(
  "the README takes a Vite site from an empty server to a rollback (needs root)",
  { timeout: 600_000 },
  async () => {
    const project = writeTree(scratch(), viteProject);
    await execa(vite, ["build"], { cwd: project });
    const run = await rentVps(join(project, "dist"));
    const [makeKey, prepare] = blocks("README.md", "Quick start");
    await run(makeKey);
    const { stdout: publicKey } = await run("cat deploy_key.pub");
    const offline = prepare
      .replace("apt-get update && apt-get install -y", "dpkg --status")
      .replace("PUBLIC_KEY", publicKey);
    await run(`{ ${offline} } | tail -n 1 > known_hosts`);

    const session = blocks("README.md", "From a terminal")[0].trim().split("\n");
    const exports = session.filter((line) => line.startsWith("export")).join("\n");
    const outcomeOf = async (command) =>
      /^[a-z-]+(?=: )/m.exec((await run(`${exports}\n${command}`, { reject: false })).stderr)?.[0];
    for (const line of session.filter((line) => line.startsWith("pawl")))
      expect(await outcomeOf(line), line).toBe(line.split("# ")[1]);
    const get = (path) =>
      run(
        `node -e 'fetch("http://example.com${path}").then(async (r) => console.log(r.headers.get("cache-control"), await r.text()))'`,
      );
    const [asset] = /\/assets\/[\w-]+\.js/.exec((await get("/")).stdout);

    const [install, authorizedKey] = blocks("docs/server.md", "A restricted key");
    await run(install.replace("ssh root@vps.example.com", "sh -c"));
    await run(`echo '${authorizedKey.replace("ssh-ed25519 AAAA…", publicKey)}' > /home/deploy/.ssh/authorized_keys`);
    await run(
      `echo '${blocks("docs/web-server.md", "A static site")[0]}' > /etc/nginx/conf.d/site.conf; nginx -s reload`,
    );
    expect(await outcomeOf("pawl publish dist --pipeline-id 103")).toBe("accepted");
    expect(await outcomeOf("pawl reset --expect-generation 103 --generation 1 --reason test")).toBe("refused");
    await expect.poll(async () => (await get(asset)).stdout, { timeout: 30_000 }).toContain("Hello");
  },
);

test("the README's pipeline builds and publishes a Vite site", async () => {
  const vps = await startVps();
  const ci = blocks("README.md", "Quick start")[2]
    .replace(/deploy@\S+/, vps.inputs.target)
    .replace("http://example.com", vps.inputs.url);
  const project = await createProject(ci, { variables: secretsOf({ production: vps }), files: viteProject });
  const pipeline = project.pipeline(102);
  expect((await pipeline.play("production:init")).status).toEqual({ "production:init": "PASS" });
  expect((await pipeline.run("production:publish")).status).toEqual({ build: "PASS", "production:publish": "PASS" });
  expect(await vps.get()).toMatch(/\/assets\/index-.*<title>Shop</s);
});
