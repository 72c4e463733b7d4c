import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { privateMounts } from "./mounts.ts";
import { deployUid } from "./namespace.ts";
import { makeSite, scratch } from "./pawl.ts";
import { startSshd } from "./sshd.ts";
import { writeTree } from "./tree.ts";

/** The web server's user, and its group, which the deploy user is in too. */
export const webUid = 54322;

/** The start of a command line that runs the rest as each user. */
export const become = {
  deploy: ["setpriv", `--reuid=${deployUid}`, `--regid=${deployUid}`, `--groups=${webUid}`],
  web: ["setpriv", `--reuid=${webUid}`, `--regid=${webUid}`, "--clear-groups"],
  root: [],
};

/**
 * Like `makeSite`, but the server script runs as the ordinary user `deploy`, who owns the root. The root has the group
 * of `web`, the web server's user. It needs root.
 *
 * `ssh` puts it behind an sshd of its own. `mounts` lets the test mount things, by `site.mounts`. `disk` puts the root
 * on a small disk, `site.disk`, and may give its `megabytes` and `inodes`. `env` reaches the client and the script.
 */
export async function makeUserSite({ ssh = false, mounts = false, disk, init = true, env = {} } = {}) {
  const dir = scratch();
  const root = join(dir, "www/root");
  const namespace = ssh || mounts || disk ? await privateMounts() : undefined;
  const prefixOf = (user) => [...(namespace?.prefix ?? []), ...become[user]];
  const run = (user, ...command) => {
    const [file, ...args] = [...prefixOf(user), ...command];
    return execa(file, args, { cwd: "/" });
  };
  const mounted = disk && (await namespace.disk(join(dir, "www"), disk));
  await run("root", "install", "-d", "-o", `${deployUid}`, "-g", `${webUid}`, root);

  const tools = writeTree(join(dir, "tools"), {});
  const serverEnv = { PATH: `${tools}:${process.env.PATH}`, ...env };
  const sshd = ssh ? await startSshdFor(namespace, serverEnv) : undefined;
  const launcher = (user) => writeLauncher(join(dir, user), prefixOf(user), serverEnv.PATH);
  const site = await makeSite({
    sshd,
    root,
    view: mounts || disk ? namespace.view : undefined,
    init: false,
    env: ssh ? env : { ...env, PATH: launcher("deploy") },
  });
  const shellOf = (user) => async (script) =>
    (await run(user, "bash", "--norc", "-ec", `cd "$0"; ${script}`, root)).stdout;
  Object.assign(site, {
    sshd,
    mounts: namespace,
    disk: mounted,
    /** A directory that is first on the server's PATH. */
    tools,
    /** The start of a command line that runs the rest as the script is run. */
    prefix: [...prefixOf("deploy"), "env", `PATH=${serverEnv.PATH}`],
    /** Each runs Bash in the root as that user, throws if it fails, and gives its output. */
    as: { deploy: shellOf("deploy"), web: shellOf("web"), root: shellOf("root") },
    /** Makes another user run the script of a local site from now on. */
    serveAs: (user) => Object.assign(site.env, { PATH: launcher(user) }),
    hook: (name, body) => writeTree(site.path("hooks"), { [name]: { executable: `#!/bin/bash\n${body}\n` } }),
  });
  if (init) expect(await site.run("init", "--project", "test", "--generation", 0)).toMatchObject({ outcome: "done" });
  return site;
}

/** Gives a PATH for the client whose `bash` runs under `prefix`. So the client stays root, and can read the bundle. */
function writeLauncher(dir, prefix, serverPath) {
  writeTree(dir, { bash: { executable: `#!/bin/sh\nPATH='${serverPath}'\nexec ${prefix.join(" ")} bash "$@"\n` } });
  return `${dir}:${process.env.PATH}`;
}

async function startSshdFor(namespace, env) {
  const dir = scratch();
  const accounts = {
    passwd: `deploy:*:${deployUid}:${deployUid}::${dir}:/bin/sh\nweb:*:${webUid}:${webUid}::/:/bin/false\n`,
    group: `deploy:x:${deployUid}:\nweb:x:${webUid}:deploy\n`,
  };
  for (const [name, lines] of Object.entries(accounts)) {
    writeFileSync(join(dir, name), lines + readFileSync(`/etc/${name}`));
    await namespace.bind(join(dir, name), `/etc/${name}`);
  }
  const sshd = await startSshd({ prefix: namespace.prefix, env });
  onTestFinished(sshd.stop);
  return { ...sshd, target: (root, options) => sshd.target(root, { user: "deploy", ...options }) };
}
