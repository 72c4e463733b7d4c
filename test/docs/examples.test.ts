import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createProject, inCheckout } from "../rig/gitlab-ci-local.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { cannotRunImages } from "../rig/image.ts";
import { blocks } from "../rig/manual.ts";
import { startNetwork } from "../rig/network.ts";

const vite = inCheckout("node_modules/.bin/vite");
const viteProject = {
  "index.html": '<!doctype html><title>Shop</title><script type="module" src="/main.js"></script>',
  "main.js": 'document.body.append("Hello");',
  "package.json": JSON.stringify({ scripts: { build: `${vite} build` } }),
  "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
};

describe.skipIf(cannotRunImages)("the manual, on an empty Debian server (needs root)", () => {
  let [network, vps] = [];
  beforeAll(async () => {
    network = await startNetwork();
    vps = await network.rent("vps.example.com");
    network.point("example.com", vps, { ipv6: false });
    await network.laptop("mkdir dist && echo page > dist/index.html");
  }, 900_000);
  afterAll(() => network?.stop());

  const get = async (path) =>
    (await network.laptop(`node -e 'fetch("http://example.com${path}").then((r) => r.text()).then(console.log)'`))
      .stdout;
  const outcomeIn = ({ stderr }) => /^(?!warning)[a-z-]+(?=: )/m.exec(stderr)?.[0];
  // nginx stays, as the quick start has left it.
  const forgetSite = () => vps("rm -rf /srv/site /usr/local/lib/pawl && userdel --force --remove deploy");

  test("the quick start publishes a Vite site with a restricted key", async () => {
    const gitlab = await network.startGitlab();
    const [setUp, serve, pipelineFile, ...others] = blocks("README.md", "Quick start");
    expect(others).toEqual([]);

    // The laptop has no registry, and has pawl already. test/e2e/install.test.ts runs that command.
    const { stdout: printed, all } = await network.laptop(setUp.replace("npm install --global .", "true"), {
      input: `${TOKEN}\n`,
    });
    const [, block, include] = printed.split(/^# (?:On|Add this to) .*\n/m);
    await vps(serve, { input: block });
    expect(pipelineFile.split("\n\n")[0]).toBe(include.trim());

    const variables = Object.fromEntries(
      gitlab.project.variables.map(({ key, value, environment_scope }) => [
        key,
        { values: { [environment_scope]: value } },
      ]),
    );
    const project = await createProject(pipelineFile, { variables, files: viteProject, prefix: network.prefix });
    const pipeline = project.pipeline(102, { CI_SERVER_HOST: "gitlab.example.com", CI_PROJECT_ID: 42 });
    const { status, log } = await pipeline.run("production:publish");
    expect(status, log).toEqual({ build: "PASS", "production:publish": "PASS" });
    expect(await get(/\/assets\/[\w-]+\.js/.exec(await get("/"))[0])).toContain("Hello");

    const { value: key } = gitlab.project.find("PAWL_SSH_KEY", "production");
    const login = "base64 -d > key && chmod 600 key && ssh -i key deploy@vps.example.com id";
    expect((await network.laptop(login, { input: key, reject: false })).all).toMatch(/^This key only runs pawl/);
    for (const secret of [key, TOKEN]) expect(all + log).not.toContain(secret);
  });

  test("the README's commands have the outcomes that it shows", async () => {
    await forgetSite();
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
    await forgetSite();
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
