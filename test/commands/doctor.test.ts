import { chmodSync, chownSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../rig/daemon.ts";
import { needRoot, pawlUnder, startUserSshd } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { makePreviews } from "../rig/previews.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { snapshot } from "../rig/snapshot.ts";
import { makeKey } from "../rig/sshd.ts";
import { writeTree } from "../rig/tree.ts";
import { makeServedSite } from "../rig/web.ts";

const sshd = await sshdForFile();

/** Runs doctor, and fails if it wrote anything. */
async function doctor(site, ...flags) {
  const before = await snapshot(site.dir);
  const result = await site.run("doctor", ...flags);
  expect(await snapshot(site.dir)).toEqual(before);
  return result;
}

const finding = (status, subject, cure) =>
  expect.objectContaining({ status, subject, text: expect.stringMatching(cure) });

function expectProblem(result, outcome, subject, cure) {
  expect(result.findings).toContainEqual(finding("problem", subject, cure));
  expect(result).toMatchObject({ outcome, message: expect.stringMatching(`^Mend these: ${subject}`) });
}

test("a healthy site passes every test", async () => {
  const site = await makeServedSite(undefined, { sshd });
  expect((await doctor(site)).findings).toContainEqual(finding("warning", "url", /no release to show yet/));
  await site.publish(1);
  const { outcome, findings } = await doctor(site);
  expect(outcome).toBe("done");
  expect(findings.filter(({ status }) => status === "ok").map(({ subject }) => subject)).toEqual([
    "host key",
    "key",
    "tools",
    "root",
    "space",
    "state",
    "url",
  ]);
});

test("each fault of the login has its cure, and the URL is still tested", async () => {
  const site = await makeServedSite(undefined, { sshd, init: false });
  const stranger = join(site.dir, "stranger");
  await makeKey(stranger);
  expectProblem(await doctor(site, "--ssh-key", `${stranger}.pub`), "invalid", "key", /without \.pub/);
  expectProblem(await doctor(site, "--ssh-key", stranger), "failed", "key", /authorized_keys/);
  expectProblem(
    await doctor(site, "--known-hosts", `other ${sshd.hostPublicKey}`),
    "failed",
    "host key",
    /ssh-keyscan/,
  );
  expectProblem(await doctor(site, "--target", "vps"), "invalid", "target", /user@host:\/path/);
  const closed = await doctor(site, "--target", sshd.target(site.root, { via: await freePort() }));
  expectProblem(closed, "failed", "connection", /firewall/);
  expect(closed.findings).toContainEqual(finding("warning", "url", /It answers/));
});

test("an unfit tool", async () => {
  const bin = writeTree(scratch(), { find: { link: "/usr/bin/false" } });
  const site = await makeSite({ init: false, env: { PATH: `${bin}:${process.env.PATH}` } });
  expectProblem(await doctor(site), "failed", "tools", /find lacks.*GNU's findutils/s);
});

test("each state has its way out", async () => {
  const site = await makeSite({ init: false });
  expectProblem(await doctor(site), "blocked", "state", /pawl init/);
  await site.run("init", "--project", "test", "--generation", 0);
  await site.publish(1);
  expectProblem(await doctor(site, "--project", "other"), "refused", "state", /pawl reset --project/);
  await site.run("freeze", "--reason", "Sale week");
  expect((await doctor(site)).findings).toContainEqual(finding("warning", "state", /frozen: "Sale week"/));
  rmSync(site.path("current"));
  rmSync(site.path("deploy.lock"));
  expectProblem(await doctor(site), "blocked", "state", /recover --restore/);
});

test("a lock that is held", async () => {
  const site = await makeSite();
  const holder = execa("flock", [site.path("deploy.lock"), "sh", "-c", "echo held; cat"], { reject: false });
  onTestFinished(() => void holder.stdin.end());
  await new Promise((resolve) => holder.stdout.once("data", resolve));
  expectProblem(await doctor(site, "--lock-timeout", 0), "busy", "lock", /fuser/);
});

test("a hook that cannot run, and a root that the web server cannot enter", async () => {
  const site = await makeServedSite();
  await site.publish(1);
  writeTree(site.root, { "hooks/after-switch": "#!/bin/sh" });
  chmodSync(site.root, 0o700);
  const result = await doctor(site);
  expectProblem(result, "failed", "hooks", /after-switch.*chmod \+x/s);
  expect(result.findings).toContainEqual(finding("warning", "root", /root".*chmod o\+x/s));
});

test("a URL that serves something else", async () => {
  const site = await makeServedSite(() => "return 200 parked;");
  await site.publish(1);
  expectProblem(await doctor(site), "unverified", "url", /Wrong content.*served from the root's current/);
});

test("a root, or a part of one, that belongs to another user", async (context) => {
  needRoot(context);
  const user = await startUserSshd();
  const absent = await makeSite({ sshd: user, init: false });
  expectProblem(await doctor(absent), "failed", "root", /cannot write.*chown/s);
  const site = await makeSite({ sshd: user, root: join(user.home, "site") });
  chownSync(site.path("journal.jsonl"), 0, 0);
  expect(await site.publish(1)).toMatchObject({ outcome: "failed" });
  expectProblem(await doctor(site), "failed", "root", /journal.*chown/s);
});

test.for([
  ["size=1m", /Only 1.* MB is free.*Make room/s],
  ["size=1g,nr_inodes=100", /Only \d+ inodes.*Make room/s],
])("a disk with %s", async ([options, cure], context) => {
  needRoot(context);
  const site = await makeSite({ init: false });
  mkdirSync(site.root);
  const mount = ["unshare", "--mount", "sh", "-c", `mount -t tmpfs -o ${options} none "$0" && exec "$@"`, site.root];
  expectProblem(await pawlUnder(mount, ["doctor"], site.env), "failed", "space", cure);
});

test("on a root of previews, the URL's placeholder is not asked for", async () => {
  const root = await makePreviews();
  root.env.PAWL_NO_CHECK = "";
  for (const place of ["PAWL_PREVIEW", "{PAWL_PREVIEW}"]) {
    const { message } = await root.run("doctor", "--url", `http://127.0.0.1:1/$${place}/`);
    expect(message).toMatch(/ok +url .*Give --preview to check one/);
  }
});
