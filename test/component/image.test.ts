import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { createProject, including, OWN_PIPELINE } from "../rig/gitlab-ci-local.ts";
import { buildHelperImage, buildImage, cannotRunImages, compressedSize, describeImage, podman } from "../rig/image.ts";
import { IMAGE_JOB, registryVariables, startPlainRunner } from "../rig/image-job.ts";
import { startRegistry } from "../rig/registry.ts";
import { startSshd } from "../rig/sshd.ts";
import { secretsOf, startVps } from "./vps.ts";

const PYTHON_DOCS = "/usr/share/doc/python3.11/html";
const SHA = "0123456789abcdef0123456789abcdef01234567";

/** What the server script, the runner and a job's own lines call. */
const TOOLS =
  `awk base64 bash cat chgrp chmod comm cp cut date dd df du env fallocate find flock grep gzip head id ln ls
  mkdir mktemp mv nice nproc paste readlink realpath rm rmdir sed sh sha256sum sleep sort split ssh ssh-keygen stat sync
  tail tar tee timeout touch tr uniq wc xargs zstd`.split(/\s+/);

describe.skipIf(cannotRunImages)("the image (needs root)", () => {
  let [registry, runner, variables, job, images] = [];
  beforeAll(async () => {
    registry = await startRegistry();
    runner = await startPlainRunner(registry);
    variables = registryVariables(registry, SHA);
    job = await runner.run(IMAGE_JOB, variables);
    expect(job.exitCode, job.all).toBe(0);
    images = { pawl: await pull(SHA), helper: await buildHelperImage() };
  }, 900_000);
  afterAll(async () => {
    if (images) await podman(["rmi", "--force", images.pawl]);
    await runner?.stop();
    await registry?.stop();
  });

  async function pull(tag) {
    const name = `${variables.CI_REGISTRY_IMAGE}:${tag}`;
    await podman(["pull", ...registry.access, name]);
    return name;
  }

  const run = (options, args, env) => podman(["run", "--rm", ...options, images.pawl, ...args], { env });
  const shell = async (script) => (await run(["--entrypoint="], ["sh", "-ec", script])).stdout;
  const pushAgain = (changes) => runner.run(IMAGE_JOB.slice(-1), { ...variables, ...changes });

  test("its job runs where no namespace can be made, and shows no password", async () => {
    expect((await runner.run(["unshare --user true"])).all).toContain("unshare failed");
    expect(job.all).toContain(`Pushed ${images.pawl}`);
    expect(job.all).not.toContain(registry.password);
  });

  test.runIf(isWide)("the Dockerfile gives the same files and settings", { timeout: 600_000 }, async () => {
    const [pushed, built] = [await describeImage(images.pawl), await describeImage(await buildImage())];
    expect(pushed.files).toContainEqual(expect.stringMatching(/^usr\/local\/bin\/pawl File 755 0:0 /));
    expect(built).toEqual(pushed);
  });

  test("the job names the cause when the registry is off, unknown or refuses", async () => {
    for (const [changes, message] of [
      [{ CI_REGISTRY_IMAGE: undefined }, "Turn on this project's container registry"],
      [{ CI_SERVER_TLS_CA_FILE: undefined }, "in the CI/CD variable ADDITIONAL_CA_CERT_BUNDLE"],
      [{ CI_REGISTRY_PASSWORD: "expired" }, "invalid username/password"],
      [{ IMAGE_COMPRESSION: "xz" }, "IMAGE_COMPRESSION must be zstd or gzip"],
    ]) {
      expect(await pushAgain(changes)).toMatchObject({ exitCode: 1, all: expect.stringContaining(message) });
    }
  });

  test("the job takes a CA as text, and gzip for an old Docker", async () => {
    const { exitCode, all } = await pushAgain({
      CI_COMMIT_SHA: "old",
      CI_SERVER_TLS_CA_FILE: undefined,
      ADDITIONAL_CA_CERT_BUNDLE: readFileSync(registry.ca, "utf8").replaceAll("\n", "\r\n").trim(),
      IMAGE_COMPRESSION: " GZip",
    });
    expect(exitCode, all).toBe(0);
    const old = await pull("old");
    onTestFinished(() => podman(["rmi", old]));
    const contentOf = async (image) => (await podman(["inspect", "--format={{.RootFS.Layers}}", image])).stdout;
    expect(await contentOf(old)).toBe(await contentOf(images.pawl));
    const formatsOf = async (image) => (await registry.layersOf(image)).map(({ mediaType }) => mediaType.split("+")[1]);
    expect([await formatsOf(old), await formatsOf(images.pawl)]).toEqual([
      ["gzip", "gzip"],
      ["zstd", "zstd"],
    ]);
  });

  test("runs as a non-root user with a home, with the tools that jobs need and no package manager", async () => {
    const started = `for tool in ${TOOLS.join(" ")} npm apt dpkg perl; do
      $tool --version </dev/null >/dev/null 2>&1 || [ $? != 127 ] || echo $tool; done`;
    const stdout = await shell(`id -u; touch ~/file /tmp/file; ${started}`);
    expect(stdout.split("\n")).toEqual(["1000", "npm", "apt", "dpkg", "perl"]);
  });

  test("keeps Debian 13's record and licence of every program and library", async () => {
    expect(await shell(". /etc/os-release; echo $ID $VERSION_ID")).toBe("debian 13");
    const unrecorded = `cat /var/lib/dpkg/info/*.list > /tmp/recorded
      find /usr/bin /usr/lib -type f | grep -vxFf /tmp/recorded || true
      for list in /var/lib/dpkg/info/*.list; do
        name=$(basename $list .list | cut -d: -f1)
        grep -qx "Package: $name" /var/lib/dpkg/status && test -s /usr/share/doc/$name/copyright || echo $name
      done`;
    expect(await shell(unrecorded)).toBe("");
    const status = await shell("cat /var/lib/dpkg/status");
    expect(status).toMatch(/^Package: openssh-client\nStatus: install ok installed\n(.+\n)*Version: 1:10\./m);
    expect(status).not.toMatch(/^Package: (apt|perl-base|binutils)$/m);
  });

  test("its Node has lost other languages' formats, and no other part of Unicode", async () => {
    const program = `[1234.5.toLocaleString("en"), 1234.5.toLocaleString("de"), new URL("http://bücher.example").host,
      new TextDecoder("shift_jis").decode(Uint8Array.of(0x82, 0xa0)), [...new Intl.Segmenter("th").segment("aé")].length,
      "e\\u0301".normalize(), "a".localeCompare("B")].join(" ")`;
    const { stdout } = await run(["--entrypoint=node", "--env=LANG=de_DE.UTF-8"], ["--print", program]);
    expect(stdout).toBe("1,234.5 1,234.5 xn--bcher-kva.example あ 2 é -1");
  });

  test.runIf(isWide)("adds under 13 MB to its Node, compressed", async () => {
    const node = Number(await shell("gzip -6 < /usr/local/bin/node | wc -c"));
    expect((await compressedSize(images.pawl)) - node).toBeLessThan(13e6);
  });

  test("has all that a local target needs, from a patch and a hook to a rollback", async () => {
    const script = `exec 2>&1; cd; mkdir dist; seq 500000 > dist/index.html
      export PAWL_TARGET=/tmp/site PAWL_NO_CHECK=true
      pawl init --project site --generation 0
      pawl publish dist --pipeline-id 1 --shared uploads
      mkdir -p /tmp/site/hooks; printf '#!/bin/sh\\ndate > /tmp/hooked' > /tmp/site/hooks/before-switch
      chmod +x /tmp/site/hooks/before-switch
      for id in 2 3; do echo $id >> dist/index.html; pawl publish dist --pipeline-id $id --keep-releases 2 --shared uploads; done
      pawl rollback --expect "$(basename "$(readlink /tmp/site/current)")" --reason test
      for command in verify status history doctor; do pawl $command; done
      test -s /tmp/hooked; tail -n 1 /tmp/site/current/index.html`;
    const log = await shell(script);
    expect(log).not.toContain("not found");
    expect(log.split("\n").at(-1)).toBe("2");
  });

  test("publishes under a uid with no passwd entry, through a jump host too", async () => {
    const vps = await startVps();
    const jump = await startSshd({ config: [`AuthorizedKeysFile ${vps.sshd.key}.pub`] });
    onTestFinished(jump.stop);
    const env = {
      PAWL_SSH_KEY: readFileSync(vps.sshd.key, "utf8"),
      PAWL_KNOWN_HOSTS: [vps.sshd, jump].map(({ knownHosts }) => readFileSync(knownHosts, "utf8")).join(""),
      PAWL_TARGET: vps.inputs.target,
      PAWL_URL: vps.inputs.url,
      JUMP: `${userInfo().username}@127.0.0.1:${jump.port}`,
    };
    const script = `set -e
      grep -c 54321 /etc/passwd || true
      mkdir /tmp/dist && echo "from uid $(id -u)" > /tmp/dist/index.html
      pawl init --project site --generation 0
      pawl publish /tmp/dist --pipeline-id 7 --jump "$JUMP"`;
    const passed = Object.keys(env).map((name) => `--env=${name}`);
    const options = ["--passwd=false", "--user=54321:54321", "--entrypoint=", ...passed];
    const { stdout } = await run(options, ["bash", "-c", script], env);
    expect(stdout).toBe("0");
    expect(await vps.get()).toBe("from uid 54321\n");
  });

  test("the manual job passes for 102, warns for 101 and fails for a broken key", async () => {
    const vps = await startVps();
    const project = await createProject(including([vps.inputs]), { images, variables: secretsOf({ production: vps }) });
    await project.pipeline(101).play("production:init");

    const newer = await project.pipeline(102).run("production:publish");
    expect(newer.status, newer.log).toEqual({ build: "PASS", "production:publish": "PASS" });
    expect(newer.log).toContain(`starting localhost/my-group/pawl:${project.sha}`);

    const older = await project.pipeline(101).run("production:publish");
    expect(older.status["production:publish"], older.log).toBe("WARN");
    expect(older.log).toContain("stale-rejected");

    const broken = await project.pipeline(103, { PAWL_SSH_KEY: "not a key" }).run("production:publish");
    expect(broken.status["production:publish"], broken.log).toBe("FAIL");
    expect(broken.log).toContain("FAIL 2");
    expect(await vps.get()).toBe("pipeline 102");
  });

  test.runIf(isWide)(
    "staging and production work side by side in one pipeline, each with its own key and order",
    async () => {
      const [staging, production] = await Promise.all([startVps(), startVps()]);
      const ci = including([{ ...staging.inputs, environment: "staging", when: "on_success" }, production.inputs]);
      const project = await createProject(ci, { images, variables: secretsOf({ staging, production }) });
      await project.pipeline(101).play("staging:init", "production:init");

      const unclicked = await project.pipeline(102).run();
      expect(unclicked.status, unclicked.log).toEqual({ build: "PASS", "staging:publish": "PASS" });
      const late = await project.pipeline(101).run("production:publish");
      expect(late.status, late.log).toMatchObject({ "staging:publish": "WARN", "production:publish": "PASS" });
      expect([await staging.get(), await production.get()]).toEqual(["pipeline 102", "pipeline 101"]);
    },
  );

  test("publishes Python's documentation, and nginx serves it", async () => {
    const vps = await startVps();
    const build = { stage: "build", script: [`cp -rL ${PYTHON_DOCS} html`], artifacts: { paths: ["html"] } };
    const ci = including([{ ...vps.inputs, dir: "html" }], { build });
    const pipeline = (await createProject(ci, { images, variables: secretsOf({ production: vps }) })).pipeline(102);
    await pipeline.play("production:init");

    const { status, log } = await pipeline.run("production:publish");
    expect(status["production:publish"], log).toBe("PASS");
    await execa("diff", ["--recursive", "--exclude=pawl-*.txt", PYTHON_DOCS, join(vps.root, "current/")]);
    for (const page of ["index.html", "library/os.html", "_static/jquery.js"]) {
      expect(await vps.get(`/${page}`)).toBe(readFileSync(join(PYTHON_DOCS, page), "utf8"));
    }
  });

  test("this project's pipeline tries the component from its own commit, in that commit's image", async () => {
    const project = await createProject(OWN_PIPELINE.replace(/docker\.io\/.*/g, images.helper), { images });
    const pipeline = project.pipeline(102, { CI_COMMIT_SHA: project.sha });
    const { status, log } = await pipeline.play("trial:site", "trial:publish");
    expect(status, log).toEqual({ "trial:site": "PASS", "trial:publish": "PASS" });
    expect(log).toContain(`starting localhost/my-group/pawl:${project.sha}`);
  });
});
