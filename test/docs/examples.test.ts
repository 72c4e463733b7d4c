import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createProject } from "../rig/gitlab-ci-local.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { cannotRunImages } from "../rig/image.ts";
import { blocks } from "../rig/manual.ts";
import { startNetwork } from "../rig/network.ts";
import { packagesOf, sourceOf } from "../rig/real-sites.ts";
import { readTree } from "../rig/tree.ts";
import { webBlock } from "../rig/web-blocks.ts";

describe.skipIf(cannotRunImages)("the manual, on an empty Debian server (needs root)", { timeout: 300_000 }, () => {
  let [network, vps] = [];
  beforeAll(async () => {
    network = await startNetwork();
    await network.laptop("mkdir dist && echo page > dist/index.html");
  }, 900_000);
  afterAll(() => network?.stop());
  beforeEach(async () => {
    vps = await network.rent("vps.example.com");
    network.point("example.com", vps);
  });

  const outcomeIn = ({ stderr }) => /^(?!warning)[a-z-]+(?=: )/m.exec(stderr)?.[0];

  /** Pushes the Vite site with `pipelineFile`, and clicks. The runner has npm's packages and trusts the authority. */
  async function pushAndClick(gitlab, pipelineFile) {
    const variables = Object.fromEntries(
      gitlab.project.variables.map(({ key, value, environment_scope }) => [
        key,
        { values: { [environment_scope]: value } },
      ]),
    );
    const files = readTree(sourceOf("vite"));
    const project = await createProject(pipelineFile, { variables, files, prefix: network.prefix });
    const pipeline = project.pipeline(102, {
      CI_SERVER_HOST: "gitlab.example.com",
      CI_API_V4_URL: "https://gitlab.example.com/api/v4",
      CI_JOB_TOKEN: gitlab.jobEnv(102).CI_JOB_TOKEN,
      CI_PROJECT_ID: 42,
      NODE_EXTRA_CA_CERTS: network.trusted,
      npm_config_cache: join(await packagesOf("vite"), "npm-cache"),
      npm_config_registry: (await execa("npm", ["config", "get", "registry"])).stdout,
      npm_config_offline: true,
      npm_config_logs_max: 0,
    });
    return pipeline.run("production:publish");
  }

  async function expectViteSite(family) {
    const visit = (url) => network.visit(url, { family });
    const page = await visit("https://example.com/");
    expect(page).toMatchObject({ status: 200, httpVersion: "2", address: vps[`ipv${family}`] });
    expect(await visit("https://example.com/blog/post")).toMatchObject({ status: 200, body: page.body });
    const script = await visit(`https://example.com${/\/assets\/[\w-]+\.js/.exec(page.body)}`);
    expect(script).toMatchObject({ status: 200, body: expect.stringContaining("Not found") });
    expect(await visit("http://example.com/blog/post?page=2")).toMatchObject({
      status: 301,
      headers: { location: "https://example.com/blog/post?page=2" },
    });
  }

  /** Makes the certificate due, and starts what certbot's timer starts. */
  async function expectRenewal() {
    const served = async () => (await network.visit("https://example.com/")).serial;
    const first = await served();
    await vps(`systemctl is-enabled certbot.timer && systemctl is-active certbot.timer
      sed -i '1i renew_before_expiry = 10 years' /etc/letsencrypt/renewal/*.conf && systemctl start certbot.service`);
    const { stdout } = await vps("cat /etc/letsencrypt/live/*/cert.pem");
    const renewed = new X509Certificate(stdout).serialNumber;
    expect(renewed).not.toBe(first);
    await expect.poll(served, { timeout: 30_000 }).toBe(renewed);
  }

  test("the quick start puts a Vite site on HTTPS, with a restricted key and a certificate that renews", async () => {
    const gitlab = await network.startGitlab();
    const [setUp, pipelineFile, ...others] = blocks("README.md", "Quick start");
    expect(others).toEqual([]);

    // The laptop has no registry, and has pawl already. test/e2e/install.test.ts runs that command.
    const { stdout: printed, all } = await network.laptop(setUp.replace("npm install --global .", "true"), {
      input: `${TOKEN}\n`,
    });
    expect(printed.trim()).toBe(`# Add this to .gitlab-ci.yml:\n${pipelineFile.split("\n\n")[0]}`);
    for (const family of [4, 6]) {
      const answer = await network.visit("https://example.com/", { family });
      expect(answer).toMatchObject({ status: 503, body: expect.stringMatching(/nothing is published/i) });
    }

    const { status, log } = await pushAndClick(gitlab, pipelineFile);
    expect(status, log).toEqual({ build: "PASS", "production:publish": "PASS" });
    expect(all + log).not.toContain("warning:");
    for (const family of [4, 6]) await expectViteSite(family);
    await expectRenewal();

    const { value: key } = gitlab.project.find("PAWL_SSH_KEY", "production");
    const login = "base64 -d > key && chmod 600 key && ssh -i key deploy@vps.example.com id";
    expect((await network.laptop(login, { input: key, reject: false })).all).toMatch(/^This key only runs pawl/);
    for (const secret of [key, TOKEN]) expect(all + log).not.toContain(secret);
  });

  test("the README's commands have the outcomes that it shows", async () => {
    let [exported, said] = ["", ""];
    for (const line of blocks("README.md", "From a terminal")[0].trim().split("\n")) {
      if (line.startsWith("export")) {
        exported += `${line.replace(/(\w+)=FILE/g, (_, name) => `${name}=${said.match(`/\\S+/${name}`)}`)}\n`;
      } else {
        const result = await network.laptop(exported + line, { reject: false });
        expect(outcomeIn(result), result.all).toBe(line.split("# ")[1]);
        said = result.stderr;
      }
    }
  });

  test("a server that is set up by hand takes a publish", async () => {
    await vps("apt-get update && apt-get install -y nginx zstd");
    await vps("cat > /etc/nginx/conf.d/site.conf && systemctl restart nginx", {
      input: webBlock("A static site", "nginx").text,
    });
    const [makeKey, prepare] = blocks("docs/server.md", "By hand");
    const [install, restriction] = blocks("docs/server.md", "A restricted key");
    const { stdout: publicKey } = await network.laptop(`${makeKey.replace("\n", " >&2")} && cat deploy_key.pub`);
    const { stdout: hostKey } = await vps(prepare.replace("PUBLIC_KEY", publicKey));
    const pawl = async (command) => {
      const env = { PAWL_SSH_KEY: "deploy_key", PAWL_KNOWN_HOSTS: hostKey, PAWL_URL: "http://example.com" };
      const line = `pawl ${command} --target deploy@vps.example.com:/srv/site`;
      return outcomeIn(await network.laptop(line, { env, reject: false }));
    };
    expect(await pawl("init --project my-site --generation 0")).toBe("done");
    await network.laptop(install);
    await vps("cat > /home/deploy/.ssh/authorized_keys", {
      input: restriction.replace("ssh-ed25519 AAAA…", publicKey),
    });
    expect(await pawl("publish dist --pipeline-id 103")).toBe("accepted");
    expect(await pawl("reset --expect-generation 103 --generation 1 --reason test")).toBe("refused");

    const { stderr } = await network.laptop(
      "pawl setup --dry-run --target deploy@vps.example.com:/srv/site --url http://example.com",
    );
    expect(stderr).toMatch(/^warning: .*existing pipelines that have pawl 1, production:publish/);
  });
});
