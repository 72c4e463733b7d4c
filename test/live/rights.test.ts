import { existsSync, rmSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { deployUid, needRoot } from "../rig/namespace.ts";
import { pawl } from "../rig/pawl.ts";
import { installScript } from "../rig/raw-client.ts";
import { writeTree } from "../rig/tree.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

describe("the superuser works as the root's owner", () => {
  const asRoot = (site) => site.sshd.target(site.root, { user: "root" });

  test.for([
    ["on the server, where the owner has no account", {}, (site) => site.serveAs("root")],
    ["over SSH", { ssh: true }, (site) => Object.assign(site.env, { PAWL_TARGET: asRoot(site) })],
    [
      "with a restricted key",
      { ssh: true },
      async (site) => {
        site.sshd.authorize(`restrict,command="${await installScript()} ${site.root}"`);
        site.env.PAWL_TARGET = asRoot(site);
      },
    ],
  ])("%s", async ([, options, becomeRoot]) => {
    const site = await makeLiveSite({ ...options, env: { SECRET: "the superuser's" } });
    await site.ship(1);
    site.hook("before-switch", 'echo "ids: $(id -u) $(id -G), home: $HOME, secret: $SECRET."');
    await site.as.root(`chown -R ${deployUid} hooks`);
    await becomeRoot(site);
    const results = [await site.ship(2, {}, "--shared", "data"), await site.rollback(2)];
    for (const { stderr } of results) {
      expect(stderr).toContain(`ids: ${deployUid} ${deployUid} ${webUid}, home:`);
      expect(stderr).not.toContain("home: /root");
      expect(stderr).toContain("secret: .");
    }
    expect(await site.as.root("find . -uid 0")).toBe("");
  });

  test("and gives it the state that was the superuser's own, but nothing that a link leads to", async () => {
    const site = await makeLiveSite({ init: false });
    site.serveAs("root");
    await site.as.root("chown 0 .");
    await site.run("init", "--project", "test", "--generation", 0);
    await site.shipAll(1, 2);
    await site.as.root(
      `chown ${deployUid} .; mkdir ../secret; ln -s ../secret previews; ln -s ../../secret .pawl/link`,
    );
    await expectOutcome("rolled-back", site.rollback(2));
    await site.ship(3);
    expect(await site.as.root("stat -c %u journal.jsonl ../secret")).toBe(`${deployUid}\n0`);
  });

  test("but an init of a new directory is its own", async () => {
    const site = await makeLiveSite();
    const target = ["--target", `${site.dir}/another`];
    await expectOutcome("done", pawl(["init", ...target, "--project", "test", "--generation", 0]));
    expect(await site.as.root(`stat -c %u ${site.dir}/another/journal.jsonl`)).toBe("0");
  });
});

test("another user can lock nothing that pawl locks, and a chmod by hand lasts only until the next publish", async () => {
  const site = await makeLiveSite({ disk: {} });
  const lockable = () =>
    site.as.web(
      "for path in deploy.lock .pawl .pawl/* .pawl/meta/*; do ! flock -n 3 3<$path || echo $path; done 2>/dev/null || true",
    );
  const locks = async () =>
    (await site.as.web("{ true <deploy.lock && echo lock; ls .pawl/meta; } 2>/dev/null || true")) + (await lockable());
  expect(await locks()).toBe("");
  await site.ship(1);
  await site.as.deploy("chmod -R go+rX .");
  expect(await locks()).not.toBe("");
  expect((await site.run("doctor")).message).toContain("chmod go= deploy.lock .pawl");
  await site.ship(2);
  expect(await locks()).toBe("");
  expect((await site.run("doctor")).message).not.toContain("chmod go=");
});

test("a root that was given to another user is named, with the cure", async () => {
  const site = await makeLiveSite({ disk: {} });
  await site.as.root(`chown -R ${webUid} .`);
  expect((await expectOutcome("failed", site.run("status"))).message).toContain(`chown -R USER ${site.root}`);
});

describe("no link is followed that the web server's user puts in the place of a directory", () => {
  /** Before each chmod or chgrp on the server, that user tries to swap every directory that it can reach in `place`. */
  async function swapWhile(site, place, run) {
    const gate = writeTree(`${site.dir}/gate`, {});
    await site.as.root(`chmod 777 ${gate}`);
    for (const name of ["chmod", "chgrp"]) {
      const wait = `: >${gate}/waiting; while [ -e ${gate}/waiting ]; do sleep 0.01; done`;
      writeTree(site.tools, { [name]: { executable: `#!/bin/sh\n${wait}\nexec /usr/bin/${name} "$@"` } });
    }
    const swap = `for path in ${place}; do [[ -L $path ]] || { mv $path $path.old && ln -s ${site.root}/hooks $path; }; done`;
    let result: unknown;
    const running = run().then((ended) => (result = ended));
    while ((await until(() => result || existsSync(`${gate}/waiting`))) === true) {
      await site.as.web(`{ ${swap}; } 2>/dev/null || true`);
      rmSync(`${gate}/waiting`);
    }
    return running;
  }
  const hooksOf = (site) => site.as.root("stat -c '%n %a %g' hooks hooks/*");

  test("while pawl opens what a hook made in a writable path", async () => {
    const site = await makeLiveSite();
    site.hook("before-switch", 'cd "$PAWL_RELEASE_DIR/cache"; mkdir -p views/deep; touch views/{.,deep}/before-switch');
    await site.as.root(`chown -R ${deployUid}:${deployUid} hooks`);
    const before = await hooksOf(site);
    await site.stage(1, {}, "--writable", "cache");
    await swapWhile(site, "releases/1-*/cache/views{/deep,}", () => site.click(1));
    expect(await hooksOf(site)).toBe(before);
  });

  test("while pawl opens a closed directory of a retired release", async () => {
    const site = await makeLiveSite();
    await site.ship(1);
    await site.openToWeb("current/uploads");
    await site.as.deploy("mkdir -m 500 current/uploads/closed hooks");
    await site.ship(2);
    await swapWhile(site, "releases/.1-*/uploads/closed", () => site.ship(3));
    expect(await site.as.root("stat -c %a hooks")).toBe("500");
  });
});
