import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { snapshot } from "../rig/snapshot.ts";
import { startSystem } from "../rig/systems.ts";
import { makeUserSite } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** A root that does not exist yet, behind an sshd that starts after `setUp` has run in its mount namespace. */
async function siteAfter(setUp, env = {}) {
  const system = await startSystem("Debian 12", { env, prefix: ["sh", "-ec", `${setUp}; exec "$@"`, "sh"] });
  return makeSite({ sshd: system, root: join(system.home, "site"), init: false });
}

async function expectNamed(site, cause) {
  for (const command of [["init", "--project", "test", "--generation", 0], ["doctor"]]) {
    expect(await site.run(...command)).toMatchObject({ outcome: "failed", message: expect.stringMatching(cause) });
  }
  expect(await site.publish(1)).toMatchObject({ outcome: "failed", message: expect.stringMatching(cause) });
  expect(existsSync(site.root)).toBe(false);
}

/** The tools of each of Alpine's packages, as Debian has them. */
async function toolsOf(name) {
  const { stdout } = await execa("dpkg", ["--listfiles", name === "flock" ? "util-linux" : name], { lines: true });
  return stdout.filter((path) => /^(\/usr)?\/bin\/./.test(path) && (name !== "flock" || path.endsWith("/flock")));
}

test("BusyBox is named, with packages that are enough", async () => {
  const [busybox, added] = [scratch(), scratch()];
  await execa("busybox", ["--install", "-s", busybox]);
  const site = await siteAfter(":", { PATH: `${added}:${busybox}` });
  const add = async (name) => execa("ln", ["-s", "-t", added, ...(await toolsOf(name))]);
  const [advice, packages] = /apk add (.*)/.exec((await site.run("doctor")).message);
  await add("bash");
  await expectNamed(site, new RegExp(`is BusyBox's.*${advice}`, "s"));

  for (const name of packages.split(" ").filter((name) => name !== "bash")) await add(name);
  for (const tool of ["sha256sum", "find", "grep", "tar"]) {
    renameSync(join(added, tool), join(added, "aside"));
    expect((await site.run("status")).message).toContain(`${tool} is BusyBox's`);
    renameSync(join(added, "aside"), join(added, tool));
  }
  expect(await site.run("init", "--project", "test", "--generation", 0)).toMatchObject({ outcome: "done" });
  expect(await site.publish(1)).toMatchObject({ outcome: "accepted" });
});

test("a server without /proc", async () => {
  await expectNamed(await siteAfter("mount -t tmpfs none /proc"), /has no \/proc.*mount -t proc/s);
});

test("a server without /dev/fd", async () => {
  const devices = "mknod -m 666 /dev/null c 1 3; mknod -m 666 /dev/urandom c 1 9";
  await expectNamed(await siteAfter(`mount -t tmpfs none /dev; ${devices}`), /has no \/dev\/fd.*ln -s/s);
});

test("a root that is mounted noexec takes releases, and a hook there is not blamed on its mode", async () => {
  const site = await makeUserSite({ mounts: true });
  await site.as.root(`mount --bind -o noexec ${site.root} ${site.root}`);
  const build = { "index.html": "page", tool: { executable: "#!/bin/sh" } };
  expect(await site.publish(1, build)).toMatchObject({ outcome: "accepted" });
  expect(await site.run("verify")).toMatchObject({ outcome: "done" });
  site.hook("before-switch", "true");
  const before = await snapshot(site.path("releases"));
  for (const { outcome, message } of [await site.publish(2), await site.run("doctor")]) {
    expect(outcome).toBe("failed");
    expect(message).toMatch(/before-switch.*noexec.*link/s);
    expect(message).not.toContain("chmod");
  }
  expect(await snapshot(site.path("releases"))).toEqual(before);
  const elsewhere = join(scratch(), "hooks");
  await site.as.root(`mv hooks ${elsewhere} && ln -s ${elsewhere} hooks`);
  expect(await site.publish(2)).toMatchObject({ outcome: "accepted" });
});

// No policy can be enforced here. The labels are real attributes, and a file stands in for the kernel's switch.
test.for([
  ["1", "var_t", true],
  ["1", "httpd_sys_content_t", false],
  ["0", "var_t", false],
])("with SELinux's enforce at %s and a root of type %s, doctor's warning is %s", async ([enforce, type, warns]) => {
  const site = await makeUserSite({ mounts: true });
  await site.as.root(`setfattr -n security.selinux -v system_u:object_r:${type}:s0 . releases
    mount -t tmpfs none /sys/fs && mkdir /sys/fs/selinux && printf ${enforce} >/sys/fs/selinux/enforce`);
  const { outcome, message } = await site.run("doctor");
  expect(outcome).toBe("done");
  const cure = `semanage fcontext -a -t httpd_sys_content_t '${site.root}(/.*)?' && restorecon -R ${site.root}`;
  expect(message.includes(cure), message).toBe(warns);
});
