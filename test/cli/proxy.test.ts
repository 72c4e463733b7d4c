import { expect, test } from "vitest";
import { startGitlabApi } from "../rig/gitlab-api.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { snapshot } from "../rig/snapshot.ts";
import { serve } from "../rig/web.ts";

async function expectInvalid(name, running) {
  const result = await expectOutcome("invalid", running);
  expect(result.message).toMatch(new RegExp(`^${name} `));
  expect(JSON.stringify(result)).not.toContain("hunter2");
}

test.for([
  ["HTTPS_PROXY", "http://ann:hunter2@["],
  ["https_proxy", "http://127.0.0.1:port"],
  ["HTTP_PROXY", '"http://127.0.0.1:1"'],
  ["http_proxy", "htp://127.0.0.1:1"],
  ["HTTPS_PROXY", "http://127.0.0.1:1/proxy.pac"],
  ["HTTPS_PROXY", "http://ann:hunter2%@127.0.0.1:1"],
  ["HTTPS_PROXY", "$PROXY"],
])("%s=%s is invalid before anything changes, and the retry publishes", async ([name, value]) => {
  const site = await makeLiveSite({ keep: 5 });
  await site.shipAll(1, 2);
  const { url } = await serve(`root ${site.path("current")};`);
  Object.assign(site.env, { PAWL_NO_CHECK: "", PAWL_URL: url, PAWL_CHECK_TIMEOUT: "0", [name]: value });
  const before = await snapshot(site.root);
  await expectInvalid(name, site.publish(3, undefined, "--rollback-unverified"));
  await expectInvalid(name, site.rollback(2));
  await expectInvalid(name, site.recover("keep"));
  expect(await snapshot(site.root)).toEqual(before);
  site.env[name] = " ";
  expect(await site.publish(3)).toMatchObject({ outcome: "accepted", check: "live" });
});

test("with no check, the proxy counts only for a job that may call GitLab", async () => {
  const site = await makeLiveSite({ env: { HTTPS_PROXY: "http://[" } });
  await site.shipAll(1, 2);
  Object.assign(site.env, (await startGitlabApi()).jobEnv(3));
  await expectInvalid("HTTPS_PROXY", site.publish(3, undefined, "--require-head"));
  await expectInvalid("HTTPS_PROXY", site.rollback(2));
  expect(site.kept()).toEqual([1, 2]);
});

test("a socks5h proxy is told the scheme to write", async () => {
  const env = { PAWL_NO_CHECK: "", PAWL_URL: "http://127.0.0.1:1", HTTPS_PROXY: "socks5h://ann:hunter2@127.0.0.1:1" };
  const site = await makeLiveSite({ env });
  const { message } = await expectOutcome("invalid", site.publish(1));
  expect(message).toContain("Write socks5:// for socks5h://");
  expect(message).not.toContain("hunter2");
});
