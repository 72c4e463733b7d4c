import { openSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { startDropbear } from "../rig/dropbear.ts";
import { blocks } from "../rig/manual.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite, startPawl } from "../rig/pawl.ts";
import { makeSystem } from "../rig/systems.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const { stdout: script } = await startPawl(["server-script"], { stripFinalNewline: false });
const [command, line, dropbearLine] = blocks("docs/server.md", "A restricted key");
const optionsOf = (text, root) => text.split(" ssh-ed25519")[0].replace("/srv/site", root);

/** Runs the server's half of the manual's command. */
const install = (system, input) => system.asRoot(`umask 077; ${/'(.*)'/s.exec(command)[1]}`, { input, reject: false });

test.for(["Debian 12", "uutils as on Ubuntu 26.04", "uutils as on Ubuntu 26.10"])(
  "on %s, the manual's command installs the script, and replaces it whole or not at all",
  async (name) => {
    const system = await makeSystem(name);
    const path = join(system.bin, "pawl-server");
    const earlier = `${script}# earlier\n`;
    expect(await install(system, earlier)).toMatchObject({ exitCode: 0 });
    for (const broken of ["", script.slice(0, script.indexOf("() {") + 4)]) {
      expect(await install(system, broken)).toMatchObject({ failed: true });
      expect(readFileSync(path, "utf8")).toBe(earlier);
    }
    // Bash reads a script as it goes, so a session that is under way must keep the old one.
    const running = openSync(path);
    expect(await install(system, script)).toMatchObject({ exitCode: 0 });
    expect([readFileSync(running, "utf8"), readFileSync(path, "utf8")]).toEqual([earlier, script]);
    expect([statSync(path).mode & 0o7777, readdirSync(system.bin)]).toEqual([0o755, ["pawl-server"]]);
  },
);

async function siteBehindDropbear(name) {
  const dropbear = await startDropbear(name);
  await install(dropbear, script);
  return { dropbear, site: await makeSite({ sshd: dropbear, root: join(dropbear.home, "site"), init: false }) };
}

async function expectRestrictedKeyWorks(site) {
  expect(await site.run("init", "--project", "test", "--generation", 0)).toMatchObject({ outcome: "done" });
  expect(await site.publish(1)).toMatchObject({ outcome: "accepted" });
  expect((await site.run("doctor")).message).toContain("restricted to this root");
}

test("Debian 12's dropbear takes a restricted key and an ordinary one, as OpenSSH does", async () => {
  const { dropbear, site } = await siteBehindDropbear("Debian 12");
  dropbear.authorize(optionsOf(line, site.root));
  await expectRestrictedKeyWorks(site);
  dropbear.authorize("restrict");
  expect(await site.publish(2)).toMatchObject({ outcome: "accepted" });
});

test("Debian 11's dropbear refuses `restrict`, and takes what doctor and the manual give in its place", async () => {
  const { dropbear, site } = await siteBehindDropbear("Debian 11");
  dropbear.authorize(optionsOf(line, site.root));
  const { outcome, message } = await site.run("doctor");
  expect(outcome).toBe("failed");
  expect(message).toMatch(new RegExp(`dropbear.*${dropbearLine.split(",command=")[0]}`, "s"));
  dropbear.authorize(optionsOf(dropbearLine, site.root));
  await expectRestrictedKeyWorks(site);
});
