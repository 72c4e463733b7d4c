import { beforeEach, expect, test } from "vitest";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { startPawl } from "../rig/pawl.ts";
import { makePreviews } from "../rig/previews.ts";
import { makeUserSite } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("a stale job does not say how to take the newer release back", async () => {
  const site = await makeLiveSite({ keep: 5 });
  await site.shipAll(2, 3, 4);
  await site.rollback(4);
  const staleMessage = async (id) => (await expectOutcome("stale-rejected", site.publish(id))).message;
  const messages = [await staleMessage(1), await staleMessage(2), await staleMessage(4)];
  for (const message of messages) expect(message).not.toMatch(/To take|--expect 3/);
  expect(messages.map((message) => /--expect current --to (\d)/.exec(message)?.[1])).toEqual([undefined, "2", "4"]);
});

test("an uninitialised root is named by its path", async () => {
  const site = await makeLiveSite({ init: false });
  for (const root of [site.root, `${site.root}/mistyped`]) {
    site.env.PAWL_TARGET = root;
    for (const result of [await site.publish(1), await site.run("status")]) {
      expect(result.message).toContain(`The root "${root}" is uninitialised`);
    }
  }
});

test("status marks a preview that has expired and is still served", async () => {
  const root = await makePreviews(makeUserSite);
  const [old, fresh] = ["mr-1", "mr-2"].map(root.preview);
  for (const preview of [old, fresh]) await preview.publish(1);
  old.age(31);
  const { previews, message } = await root.run("status");
  expect(previews.map(({ expired }) => expired)).toEqual([true, false]);
  expect(message).toMatch(/Expired, and still served.*: "mr-1"\./);
  const { stdout } = await startPawl(["status"], { env: root.env });
  expect(stdout.match(/^\S+(?= .*\(expired\))/gm)).toEqual(["mr-1"]);
  expect((await old.run("status")).message).toContain("Expired");
  expect((await fresh.run("status")).message).not.toContain("Expired");
});

test("of several servers each speaks for itself, and a person's words stay as they were typed", async () => {
  const [first, second] = [await makeLiveSite(), await makeLiveSite()];
  await second.run("freeze", "--reason", "The site did not change hands");
  const { message } = await first.publish(1, undefined, "--target", first.root, "--target", second.root);
  expect(message).toContain(`${second.root} | The root is frozen: "The site did not change hands".`);
  expect(message).toContain(`${second.root} | This server did not change, and no release is live.`);
});
