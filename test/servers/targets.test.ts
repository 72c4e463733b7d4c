import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { readFlag } from "../../src/cli/settings.ts";
import { makeSite, pawl, scratch } from "../rig/pawl.ts";
import { startSshd } from "../rig/sshd.ts";

const targetsIn = (text) => readFlag("target", {}, { PAWL_TARGET: text });

test("targets go one a line, between commas or in a YAML list, and a comma in a path is no separator", () => {
  const both = ["a@one:/srv/x,y", "ssh://b@two:2222/srv/z"];
  for (const text of [
    `\uFEFF ${both[0]} \r\n\r\n${both[1]}\r\n`,
    JSON.stringify(both),
    both.join(),
    `${both.join(" , ")},\n`,
  ])
    expect(targetsIn(text)).toEqual(both);
  for (const other of ["two:site", "b@[::1]:/srv/x", "/srv/y"]) {
    expect(targetsIn(`${both[0]},${other}`)).toEqual([both[0], other]);
  }
  for (const joiner of [" ", ";"]) {
    expect(() => targetsIn(["a@one:/srv/x", "b@two:/srv/x"].join(joiner))).toThrow("one a line");
  }
});

test.for([
  [["deploy@VPS.invalid:/srv/site", "ssh://root@vps.invalid:22/srv/site/"], "the same root"],
  [["deploy@vps.invalid:site", "deploy@vps.invalid:~/site"], "the same root"],
  [Array.from({ length: 51 }, (_, index) => `/nonexistent/${index}`), "at most 50"],
])("%# is invalid before any connection", async ([targets, cause]) => {
  const result = await pawl(["status", ...targets.flatMap((target) => ["--target", target])]);
  expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining(cause) });
});

test("a preview on several servers is invalid", async () => {
  const result = await pawl([
    "status",
    "--preview",
    "mr-1",
    "--target",
    "/nonexistent/a",
    "--target",
    "/nonexistent/b",
  ]);
  expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining("one server") });
});

test("one server's output has no rows and no names", async () => {
  const site = await makeSite();
  const result = await site.publish(1);
  expect(result.servers).toBeUndefined();
  expect(result.stderr).toMatch(/^accepted: 1-\w+ is live.\n1 of 1 file changed, .* s.$/);
});

test("no login is dropped on the way to fifty servers, by a jump host with sshd's own MaxStartups", async () => {
  const sshd = await startSshd({ config: ["MaxStartups 10:30:100"] });
  const behind = await startSshd();
  onTestFinished(() => Promise.all([sshd.stop(), behind.stop()]));
  sshd.authorize(readFileSync(`${behind.key}.pub`, "utf8"));
  const top = scratch();
  const env = {
    PAWL_TARGET: Array.from({ length: 50 }, (_, index) => behind.target(`${top}/${index}`)).join("\n"),
    PAWL_JUMP: sshd.target("").replace("ssh://", ""),
    PAWL_SSH_KEY: behind.key,
    PAWL_KNOWN_HOSTS: [sshd, behind].map(({ knownHosts }) => readFileSync(knownHosts)).join(""),
  };
  const { servers, stderr } = await pawl(["history"], { env });
  expect(servers.map(({ cause }) => cause)).toEqual(Array(50).fill("uninitialised"));
  expect(stderr + sshd.log()).not.toMatch(/trying again|drop connection/);
});
