import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { makeSite, scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

function failAfterPublish(site) {
  mkdirSync(site.path("hooks"));
  writeFileSync(site.path("hooks/after-switch"), '#!/bin/sh\n[ "$PAWL_SWITCH" != publish ]\n', { mode: 0o755 });
}

test("the way to undo is given only where there is a release to go back to", async () => {
  const site = await makeSite();
  failAfterPublish(site);
  const messages = async (id) => [await site.publish(id), await site.rollback(1)].map(({ message }) => message);
  for (const message of await messages(2)) expect(message).not.toContain("To take");
  for (const message of await messages(3)) expect(message).toContain("To take 3 back");
});

test("an automatic rollback that is refused, or whose outcome is lost, claims no more than is known", async () => {
  const site = await makeSite({ env: { PAWL_ROLLBACK_UNVERIFIED: "true" } });
  failAfterPublish(site);
  const first = await site.publish(1);
  expect(first).toMatchObject({ outcome: "unverified", live: first.release });
  expect(first.message).toMatch(/^1-\w+ is live\..*The rollback gave refused.*It stays live/s);

  const bash = `#!/bin/bash\nexec /bin/bash "$@" > >(LC_ALL=C sed -u 's/^rolled-back/rolled-buck/')`;
  site.env.PATH = `${writeTree(scratch(), { bash: { executable: bash } })}:${process.env.PATH}`;
  const second = await site.publish(2);
  expect([second.outcome, second.live, site.live()]).toEqual(["unknown", undefined, first.release]);
  expect(second.message).toMatch(/^2-\w+ failed its check, and may or may not have been rolled back/);
  expect(second.message).not.toContain("stays live");
});

test("the advice for a damaged release fits the command", async () => {
  const site = await makeSite();
  const earlier = await site.publish(1);
  await site.publish(2);
  const staged = await site.run("stage", site.build({ "index.html": "3" }), "--pipeline-id", 3);
  for (const { release } of [earlier, staged]) rmSync(site.path("releases", release, "index.html"));
  const [back, click] = [await site.rollback(2), await site.run("publish", "--pipeline-id", 3)];
  expect(back).toMatchObject({ cause: "damaged", message: expect.stringMatching(/--to.*--allow-damaged/s) });
  expect(back.message).not.toMatch(/stage/i);
  expect(click).toMatchObject({ cause: "damaged", message: expect.stringContaining("Stage it again") });
  expect(click.message).not.toContain("--allow-damaged");
});

test("a command for another project or stream is refused, and no stream is made up", async () => {
  const site = await makeSite({ init: false });
  await site.run("init", "--project", "test", "--stream", "staging", "--generation", 0);
  const { message } = await site.rollback(1, "--project", "other");
  expect(message).toContain('this is project "other", stream "staging"');

  const job = { CI_SERVER_HOST: "gitlab.example.com", CI_PROJECT_ID: "7", CI_ENVIRONMENT_NAME: "monitoring" };
  Object.assign(site.env, job);
  const refusal = { outcome: "refused", cause: "binding", exitCode: 81 };
  for (const command of ["status", "history", "verify"]) {
    expect(await site.run(command, "--project", "other")).toMatchObject(refusal);
    expect(await site.run(command, "--stream", "production")).toMatchObject(refusal);
    expect(await site.run(command, "--project", "test")).toMatchObject({ outcome: "done" });
  }
});
