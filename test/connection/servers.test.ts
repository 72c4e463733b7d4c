import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { deployUid, needRoot, pawlUnder, startUserSshd } from "../rig/namespace.ts";
import { bundle, makeSite, scratch } from "../rig/pawl.ts";
import { installScript } from "../rig/raw-client.ts";
import { snapshot } from "../rig/snapshot.ts";
import { startSshd } from "../rig/sshd.ts";
import { writeTree } from "../rig/tree.ts";
import { serve } from "../rig/web.ts";

test.for(["fish", "zsh", "tcsh", "dash"])("the login shell may be %s", async (shell, context) => {
  needRoot(context);
  const sshd = await startUserSshd({ shell: `/usr/bin/${shell}` });
  const site = await makeSite({ sshd, root: join(sshd.home, "site") });
  expect(await site.publish(1, { "index.html": "é" })).toMatchObject({ outcome: "accepted" });
  expect(site.page()).toBe("é");
});

test("a user who cannot log in is told what the server needs", async (context) => {
  needRoot(context);
  const site = await makeSite({ sshd: await startUserSshd({ shell: "/usr/sbin/nologin" }), init: false });
  expect(await site.run("status")).toMatchObject({ outcome: "failed", message: expect.stringMatching(/login shell/) });
});

test("noise from an rc file changes nothing, and one that takes over stdin is named", async (context) => {
  needRoot(context);
  const sshd = await startUserSshd();
  const noise = String.raw`touch ~/greeted; printf 'Welcome\n\0\377 pawl outcome 8\naccepted'
    echo 'Permission denied (publickey). Host key verification failed.' >&2`;
  writeTree(sshd.home, { ".bashrc": noise });
  const site = await makeSite({ sshd, root: join(sshd.home, "site") });
  expect(existsSync(join(sshd.home, "greeted"))).toBe(true);
  expect(await site.publish(2)).toMatchObject({ outcome: "accepted" });
  expect(await site.publish(1)).toMatchObject({ outcome: "stale-rejected" });
  for (const takeOver of ["read -r answer", "exec bash --norc", "exec dash", "exec zsh"]) {
    writeTree(sshd.home, { ".bashrc": `${noise}\n${takeOver}` });
    const result = await site.run("freeze", "--reason", `'; touch ran; "$(touch ran)`);
    expect(result, takeOver).toMatchObject({
      outcome: "failed",
      message: expect.stringContaining("leaves stdin alone"),
    });
  }
  // fish waits for the end of its input.
  writeTree(sshd.home, { ".bashrc": "exec fish" });
  expect(await site.publish(3, undefined, "--connect-timeout", 4)).toMatchObject({
    outcome: "failed",
    message: expect.stringContaining("an rc file may"),
  });
  expect(existsSync(join(sshd.home, "ran"))).toBe(false);
});

test("a missing or unfit tool is named before anything is written", async () => {
  const bin = scratch();
  for (const tool of readdirSync("/usr/bin")) symlinkSync(`/usr/bin/${tool}`, join(bin, tool));
  const sshd = await startSshd({ env: { PATH: bin } });
  onTestFinished(sshd.stop);
  const site = await makeSite({ sshd, init: false });
  const initWith = async (tool, standIn) => {
    rmSync(join(bin, tool));
    if (standIn) symlinkSync(standIn, join(bin, tool));
    const { outcome, message } = await site.run("init", "--project", "test", "--generation", 0);
    rmSync(join(bin, tool), { force: true });
    symlinkSync(`/usr/bin/${tool}`, join(bin, tool));
    expect([outcome, existsSync(site.root)], tool).toEqual(["failed", false]);
    return message;
  };
  expect(await initWith("bash")).toContain("The server needs bash");
  for (const tool of ["flock", "gzip", "base64"]) expect(await initWith(tool)).toContain(`The server has no ${tool}.`);
  for (const tool of ["find", "tar", "grep", "flock"]) {
    expect(await initWith(tool, "/usr/bin/false")).toContain(`The server's ${tool} lacks`);
  }
});

test("a tool that has become unfit stops a publish before it writes", async () => {
  const site = await makeSite();
  await site.publish(1);
  const before = await snapshot(site.root);
  site.env.PATH = `${writeTree(scratch(), { tar: { link: "/usr/bin/false" } })}:${process.env.PATH}`;
  expect(await site.publish(2)).toMatchObject({ outcome: "failed", message: expect.stringContaining("tar lacks") });
  expect(await snapshot(site.root)).toEqual(before);
});

test.for(["an ordinary", "a restricted"])(
  "with %s key, an ordinary user under umask 077 publishes what nginx, as another user, can read",
  async (kind, context) => {
    needRoot(context);
    const sshd = await startUserSshd();
    const root = join(sshd.home, "www/site");
    if (kind === "a restricted") sshd.authorize(`restrict,command="${await installScript()} ${root}"`);
    const nginx = await serve(`root ${root}/current;`);
    const program = join(scratch(), "pawl.cjs");
    copyFileSync(bundle, program);
    const env = {
      HOME: sshd.home,
      PAWL_TARGET: sshd.target(root),
      PAWL_SSH_KEY: readFileSync(sshd.key, "utf8"),
      PAWL_KNOWN_HOSTS: sshd.knownHosts,
      PAWL_URL: nginx.url,
    };
    const run = (...args) => pawlUnder(sshd.asUser, args, env, program);
    const publish = async (id) => {
      const tree = { "index.html": `page ${id}`, "a/b/kept": "kept", open: "x", tool: { executable: "x" } };
      const build = writeTree(join(sshd.home, `build-${id}`), tree);
      await execa("sh", ["-c", `chown -R ${deployUid} "$0" && chmod -R go= "$0"`, build]);
      chmodSync(join(build, "open"), 0o666);
      return run("publish", build, "--pipeline-id", id, "--keep-releases", 2);
    };
    expect(await run("init", "--project", "test", "--generation", 0)).toMatchObject({ outcome: "done" });
    for (const id of [1, 3, 4]) expect(await publish(id)).toMatchObject({ outcome: "accepted", check: "live" });
    expect(await publish(2)).toMatchObject({ outcome: "stale-rejected" });
    expect(await run("rollback", "--expect", 4, "--reason", "test")).toMatchObject({ check: "live" });
    expect(await run("doctor")).toMatchObject({ outcome: "done" });
    expect([await nginx.get(), await nginx.get("/a/b/kept")]).toEqual(["page 3", "kept"]);
    const stats = [".", "a/b", "a/b/kept", "open", "tool"].map((path) => statSync(join(root, "current", path)));
    expect(stats.map(({ mode }) => mode & 0o7777)).toEqual([0o755, 0o755, 0o444, 0o444, 0o555]);
    expect(stats[0].uid).toBe(deployUid);
  },
);
