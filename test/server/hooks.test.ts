import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { makeSite } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { snapshot } from "../rig/snapshot.ts";
import { writeTree } from "../rig/tree.ts";

const sshd = await sshdForFile();
const hook = (site, name, body) => writeTree(site.path("hooks"), { [name]: { executable: `#!/bin/sh\n${body}\n` } });

test("hooks run without the lock around every kind of switch, and their output reaches the log", async () => {
  const site = await makeSite({ sshd });
  const report =
    'flock -n deploy.lock echo "$PAWL_SWITCH $(cat "$PAWL_RELEASE_DIR/index.html"), $(cat current/index.html)"';
  const first = await site.publish(1);
  hook(site, "before-switch", report);
  hook(site, "after-switch", `${report} >&2`);
  const said = ({ stderr }) => stderr.match(/^\S+ \| .*/gm);
  expect(said(await site.publish(2))).toEqual([
    "before-switch | publish page 2, page 1",
    "after-switch | publish page 2, page 2",
  ]);
  expect(said(await site.publish(1))).toBeNull();
  expect(said(await site.rollback(2))).toEqual([
    "before-switch | rollback page 1, page 2",
    "after-switch | rollback page 1, page 1",
  ]);
  rmSync(site.path("current"));
  symlinkSync(site.build({ "index.html": "by hand" }), site.path("current"));
  const restored = await site.run("recover", "--restore", "--reason", "test");
  expect(said(restored)).toEqual(["before-switch | recover page 1, by hand", "after-switch | recover page 1, page 1"]);
  expect(restored.live).toBe(first.release);
});

test("before-switch can veto", async () => {
  const site = await makeSite();
  await site.publish(1);
  hook(site, "before-switch", "echo not today; exit 3");
  expect(await site.publish(2)).toMatchObject({
    outcome: "refused",
    generation: 1,
    stderr: expect.stringContaining("not today"),
  });
  expect(site.journal().at(-1)).toMatchObject({ outcome: "refused", cause: "veto" });
  rmSync(site.path("hooks/before-switch"));
  expect((await site.publish(2)).outcome).toBe("accepted");
});

test("a failed after-switch is unverified, until a retry gets it to pass", async () => {
  const site = await makeSite();
  hook(site, "after-switch", "test -e mended");
  const failed = await site.publish(1);
  expect(failed).toMatchObject({ outcome: "unverified", exitCode: 84, live: failed.release });
  expect((await site.publish(1)).outcome).toBe("unverified");
  writeFileSync(site.path("mended"), "");
  expect((await site.publish(1)).outcome).toBe("already-live");
});

test.each([
  ["before-switch", "refused"],
  ["after-switch", "unverified"],
])("a %s that hangs holds no lock, and is ended in time", async (name, outcome) => {
  const site = await makeSite({ sshd });
  hook(site, name, "trap '' TERM; touch started; sleep 600");
  const hanging = site.publish(1, undefined, "--hook-timeout", 3);
  await until(() => existsSync(site.path("started")));
  expect((await site.run("status", "--lock-timeout", 0)).outcome).toBe("done");
  expect((await hanging).outcome).toBe(outcome);
});

test("a daemon that a hook leaves holds neither the job nor any lock", async () => {
  const site = await makeSite({ sshd });
  await site.publish(1);
  hook(site, "after-switch", "sleep 600 & echo $! > daemon");
  expect((await site.publish(2)).outcome).toBe("accepted");
  const pid = Number(readFileSync(site.path("daemon"), "utf8"));
  onTestFinished(() => process.kill(pid));
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toContain("sleep");
  expect((await snapshot(`/proc/${pid}/fd/`)).filter((line) => line.includes(" l "))).toHaveLength(3);
  expect((await site.run("status", "--lock-timeout", 0)).outcome).toBe("done");
});

test("a hook that is not executable is named before anything changes, and a build cannot bring one", async () => {
  const site = await makeSite();
  await site.publish(1, { "index.html": "", "hooks/after-switch": { executable: "#!/bin/sh\nexit 1" } });
  expect((await site.publish(2)).outcome).toBe("accepted");
  hook(site, "after-switch", "true");
  chmodSync(site.path("hooks/after-switch"), 0o644);
  const before = await snapshot(site.root);
  expect(await site.publish(3)).toMatchObject({
    outcome: "failed",
    message: expect.stringMatching(/after-switch.*chmod/s),
  });
  expect(await snapshot(site.root)).toEqual(before);
});

test("with no room for a hook's output, a rollback still runs it and succeeds", async () => {
  const site = await makeSite();
  for (const id of [1, 2]) await site.publish(id);
  hook(site, "after-switch", "touch reloaded");
  rmSync(site.path(".pawl/uploads"), { recursive: true });
  writeFileSync(site.path(".pawl/uploads"), "");
  expect((await site.run("rollback", "--expect", 2, "--reason", "-Very broken")).outcome).toBe("rolled-back");
  expect(existsSync(site.path("reloaded"))).toBe(true);
});
