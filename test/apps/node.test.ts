import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makeRepository, saveHook } from "./example.ts";
import { makeNodeSite, nodeExample } from "./node-app.ts";

const { pipeline, files, hook } = nodeExample;

beforeEach(({ skip }) => needRoot({ skip }));

test("a Node server is proved by its text, and one that crashes or is not restarted is taken back", async () => {
  const { site, serve } = await makeNodeSite();
  const web = await serve("nginx");
  const publish = makeRepository(site, pipeline, files);
  await publish(101);
  const good = await publish(102);
  expect(good, good.stderr).toMatchObject({ outcome: "accepted", check: "live" });
  expect(await web.get()).toContain("build-102");
  const takenBack = (problem) => ({
    outcome: "unverified",
    exitCode: 84,
    live: good.release,
    message: expect.stringMatching(
      new RegExp(`was rolled back.*${problem}.*rolled-back.*has its text, "build-102"`, "s"),
    ),
  });

  site.env.PAWL_CHECK_TIMEOUT = "5";
  expect(await publish(103, { "server.mjs": 'throw new Error("broken");' })).toMatchObject(takenBack("status 502"));
  expect(await web.get()).toContain("build-102");

  site.env.PAWL_CHECK_TIMEOUT = "0";
  saveHook(site, "after-switch", "#!/bin/sh\n");
  expect(await publish(104, files)).toMatchObject(takenBack('It has "build-102", that of the release before'));

  saveHook(site, "after-switch", hook);
  const caddy = await serve("caddy");
  expect(await publish(105)).toMatchObject({ outcome: "accepted", check: "live" });
  expect(await caddy.get()).toContain("build-105");
});

test("a text is stored when its release is staged, and the click, a rollback and verify look for it", async () => {
  const { site, serve } = await makeNodeSite();
  await serve("nginx");
  const build = (id) => site.build({ ...files, "build.txt": `build-${id}` });
  const stage = (id, text) => site.run("stage", build(id), "--pipeline-id", id, "--check-body", text);
  const proved = (id) => ({ check: "live", message: expect.stringContaining(`has its text, "build-${id}"`) });

  await stage(101, "build-101");
  expect(await site.run("publish", "--pipeline-id", 101)).toMatchObject(proved(101));
  await stage(102, "mistyped");
  expect(await site.run("publish", "--pipeline-id", 102, "--check-body", "build-102")).toMatchObject(proved(102));
  expect(await site.run("verify")).toMatchObject(proved(102));

  // In a job, the input still has that pipeline's text.
  site.env.PAWL_INPUT_CHECK_BODY = "build-102";
  expect(await site.rollback(102)).toMatchObject(proved(101));
  expect(await site.run("verify")).toMatchObject(proved(101));

  Object.assign(site.env, { PAWL_INPUT_CHECK_BODY: "", PAWL_CHECK_TIMEOUT: "0" });
  saveHook(site, "after-switch", "#!/bin/sh\n");
  expect(await site.rollback("current", "--to", 102)).toMatchObject({ outcome: "unverified" });
  expect(await site.run("verify")).toMatchObject({ outcome: "unverified", check: "failed" });
  const noText = await site.run("publish", build(103), "--pipeline-id", 103);
  expect(noText).toMatchObject({ outcome: "unverified", message: expect.stringContaining("--check-body") });
});
