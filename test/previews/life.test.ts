import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { makePreviews } from "../rig/previews.ts";
import { ask } from "../rig/script.ts";
import { startSshd } from "../rig/sshd.ts";
import { makeTrap, relink } from "../rig/trap.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const hook = (root, name, body) => writeTree(root.path("hooks"), { [name]: { executable: `#!/bin/bash\n${body}\n` } });

/** Over SSH the script watches its input for a client that has gone, and its own operations must not be misled. */
async function makeRemotePreviews(env) {
  const sshd = await startSshd({ env });
  onTestFinished(sshd.stop);
  return makePreviews(makeSite, { sshd });
}

test("each preview has its own order, and only a pipeline above all before brings a removed one back", async () => {
  const root = await makePreviews();
  const [a, b] = ["mr-10", "mr-9"].map(root.preview);
  root.env.CI_ENVIRONMENT_NAME = "review/any";
  expect(await a.publish(20)).toMatchObject({ outcome: "accepted" });
  expect(await b.publish(5)).toMatchObject({ outcome: "accepted" });
  expect(await a.publish(19)).toMatchObject({ outcome: "stale-rejected", exitCode: 80 });
  const { release } = await a.publish(21);
  expect(a.holdings()).toEqual([release, `${release}.meta`]);
  expect((await root.run("status")).previews).toMatchObject([{ name: "mr-9" }, { name: "mr-10", release }]);

  expect(await a.remove(3)).toMatchObject({ outcome: "done", generation: 21 });
  expect([a.page(), a.holdings(), b.page()]).toEqual([undefined, [], "page 5"]);
  expect(readdirSync(a.path()).sort()).toEqual([".pawl", "deploy.lock", "journal.jsonl", "max-generation", "releases"]);
  expect((await root.run("status")).previews).toMatchObject([{ name: "mr-9" }]);
  const retry = await a.publish(21);
  expect(retry).toMatchObject({ outcome: "stale-rejected", message: expect.stringContaining("run a new pipeline") });
  expect(await a.remove(30)).toMatchObject({ outcome: "done", generation: 30 });
  expect(await a.run("rollback", "--expect", "current", "--to", 21, "--reason", "test")).toMatchObject({
    exitCode: 81,
  });
  expect(await a.publish(30)).toMatchObject({ outcome: "stale-rejected" });
  expect(await a.publish(31)).toMatchObject({ outcome: "accepted" });
  expect(await a.run("verify")).toMatchObject({ outcome: "done", live: expect.stringMatching(/^31-/) });
});

test("a stop that comes before the first publish shuts it out, and looking makes no preview", async () => {
  const root = await makePreviews();
  const preview = root.preview("mr-1");
  const looks = ["status", "history", "verify", "doctor", "remove"].map((command) => ({ command, preview: "mr-1" }));
  const replies = await ask(root, ...looks, { command: "freeze", reason: '"test"', preview: "mr-1" });
  expect(replies.map(({ outcome }) => outcome)).toEqual([...looks.map(() => "done"), "refused"]);
  expect(replies[1].journal).toBeUndefined();
  expect(await preview.publish(7, undefined, "--dry-run")).toMatchObject({ outcome: "accepted", dry_run: true });
  expect(await preview.publish(7, undefined, "--project", "other")).toMatchObject({ cause: "binding" });
  expect(existsSync(preview.path())).toBe(false);
  expect(await preview.remove(7)).toMatchObject({ outcome: "done" });
  expect(await preview.publish(7)).toMatchObject({ outcome: "stale-rejected" });
});

test("a new preview takes its files from the newest other, and shares them only if nothing writes", async () => {
  const root = await makePreviews();
  const [old, newest, linked, copied] = ["z-old", "newest", "linked", "copied"].map(root.preview);
  const big = randomBytes(300_000);
  const inode = (preview) => statSync(preview.path("current/big")).ino;
  await old.publish(1, { "index.html": "old", big: "other" });
  await newest.publish(2, { "index.html": "newest", big });
  const { transfer } = await linked.publish(3, { "index.html": "linked", big });
  expect([transfer.files_changed, transfer.bytes_sent < big.length / 2, inode(linked)]).toEqual([
    1,
    true,
    inode(newest),
  ]);
  const times = [newest, linked].map((preview) => statSync(preview.path("current/index.html")).mtimeMs);
  expect(times[1]).toBeGreaterThan(times[0]);

  hook(root, "before-switch", 'echo more >>"$PAWL_RELEASE_DIR/big"');
  expect(await copied.publish(4, { "index.html": "copied", big })).toMatchObject({ transfer: { files_changed: 1 } });
  await newest.remove();
  expect(readFileSync(linked.path("current/big")).equals(big)).toBe(true);
});

test("previews use the root's shared paths and hooks, and a removal's hook is owed until it passes", async () => {
  const root = await makePreviews();
  const preview = root.preview("mr-1");
  const log = join(root.dir, "log");
  hook(
    root,
    "after-switch",
    `echo $PAWL_SWITCH $PAWL_PREVIEW \${PAWL_RELEASE%-*}/\${PAWL_PREVIOUS_RELEASE%-*} $(cat "$PAWL_RELEASE_DIR/index.html") >>${log}
    [[ ! -e $PAWL_ROOT/broken ]]`,
  );
  await preview.publish(1, { "index.html": "page", "media/up/seed": "seed" }, "--shared", "media/up");
  writeFileSync(preview.path("current/media/up/photo"), "photo");
  writeFileSync(preview.path("current/stray"), "stray");
  writeFileSync(root.path("broken"), "");
  expect(await preview.remove()).toMatchObject({ outcome: "unverified" });
  expect([preview.page(), preview.holdings(), existsSync(preview.path("rescued"))]).toEqual([undefined, [], false]);
  rmSync(root.path("broken"));
  for (const _ of ["retry", "again"]) expect(await preview.remove()).toMatchObject({ outcome: "done" });
  expect(readFileSync(log, "utf8")).toBe("publish mr-1 1/ page\nremove mr-1 /1 page\nremove mr-1 /1\n");
  expect(readTree(root.path("shared"))).toEqual({ "media/up/seed": "seed", "media/up/photo": "photo" });
});

test("a publish removes the previews that have outlived their own --keep-days", async () => {
  const root = await makeRemotePreviews();
  const [short, usual, staged, busy] = ["short", "usual", "staged", "busy"].map(root.preview);
  await short.publish(5, undefined, "--keep-days", 2);
  await usual.publish(6);
  await staged.run("stage", root.build({ "index.html": "staged" }), "--pipeline-id", 7);
  short.age(2);
  usual.age(29);
  const { stderr } = await busy.publish(8, undefined, "--keep-days", 1);
  expect(stderr).toContain("The preview short has outlived");
  expect([short.page(), short.holdings(), usual.page(), staged.holdings().length]).toEqual([
    undefined,
    [],
    "page 6",
    2,
  ]);
  expect(short.journal().at(-1)).toMatchObject({ command: "remove", outcome: "done", after: { generation: 5 } });

  usual.age(1);
  staged.age(30);
  busy.age(1);
  await busy.publish(9);
  expect([usual.holdings(), staged.holdings(), busy.page()]).toEqual([[], [], "page 9"]);
});

test("with more releases kept a preview rolls back, and its removal takes the freeze and the bar along", async () => {
  const root = await makePreviews();
  const preview = root.preview("mr-1");
  const publishCommit = (id, commit, ...flags) => {
    Object.assign(root.env, { CI_PIPELINE_ID: id, CI_COMMIT_SHA: commit });
    return preview.publish(id, undefined, ...flags);
  };
  await publishCommit(1, "good");
  await publishCommit(2, "bad", "--keep-releases", 2);
  expect(await preview.run("rollback", "--reason", "test")).toMatchObject({ outcome: "rolled-back" });
  expect(await publishCommit(3, "bad")).toMatchObject({ cause: "rolled-back-commit" });
  await preview.run("freeze", "--reason", "test");
  expect(await publishCommit(4, "other")).toMatchObject({ cause: "frozen" });
  await preview.remove();
  expect(await publishCommit(5, "bad")).toMatchObject({ outcome: "accepted" });
});

test("the next job settles a preview, journals that apart, and never lowers its generation", async () => {
  const trap = makeTrap();
  const root = await makeRemotePreviews(trap.env);
  const preview = root.preview("mr-1");
  await preview.publish(1);
  await trap.kill("after the intent", () => preview.publish(5));
  expect(await preview.run("status")).toMatchObject({ message: expect.stringContaining("next publish or removal") });
  expect(await preview.publish(4)).toMatchObject({ outcome: "stale-rejected", generation: 5, state: "settled" });
  const [recovery, rejection] = preview.journal().slice(-2);
  expect(recovery).toMatchObject({ command: "recover", mode: "finish", outcome: "done" });
  expect(recovery.op).not.toBe(rejection.op);

  const harms = [
    () => rmSync(preview.path("max-generation")),
    () => ["max-generation", "journal.jsonl"].map((name) => rmSync(preview.path(name))),
    () => writeFileSync(preview.path("max-generation"), "2\n"),
    () => relink(preview, "nowhere"),
    () => rmSync(preview.path("current")),
  ];
  for (const harm of harms) {
    harm();
    const [reply] = await ask(root, { command: "publish", preview: "mr-1", pipeline: 4, reason: undefined });
    expect(reply, String(harm)).toMatchObject({ outcome: "stale-rejected", generation: "5", state: "settled" });
  }
  expect(await preview.publish(6)).toMatchObject({ outcome: "accepted" });
});
