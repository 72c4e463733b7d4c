import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "./namespace.ts";
import { pathOn, pathWithSshOf, startSystem } from "./systems.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test.for([
  ["Debian 11", /^deploy\n11\..*mv \(GNU.*sync \(GNU/s],
  ["Debian 13", /^deploy\n13\..*mv \(GNU.*sync \(GNU/s],
  ["uutils as on Ubuntu 26.04", /^deploy\n.*mv \(GNU.*sync \(uutils/s],
  ["uutils as on Ubuntu 26.10", /^deploy\n.*mv \(uutils.*sync \(uutils/s],
])("a login to %s finds its tools", async ([name, expected]) => {
  const system = await startSystem(name);
  const { stdout } = await system.ssh("id -un; cat /etc/debian_version; mv --version; sync --version");
  expect(stdout).toMatch(expected);
});

test("uutils also runs outside its chroot", async () => {
  const env = { PATH: await pathOn("uutils as on Ubuntu 26.10") };
  expect((await execa("sh", ["-c", "mv --version"], { env })).stdout).toContain("uutils");
});

test.for([
  ["Debian 11", "OpenSSH_8.4"],
  ["Debian 13", "OpenSSH_10."],
])("the client of %s is %s", async ([name, version]) => {
  const env = { PATH: await pathWithSshOf(name) };
  expect((await execa("sh", ["-c", "ssh -V"], { env })).stderr).toContain(version);
});
