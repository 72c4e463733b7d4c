import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { diagnose, lastWords } from "../../src/connection/diagnose.ts";
import { parseTarget } from "../../src/connection/target.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { makeKey, startSshd } from "../rig/sshd.ts";
import { pathWithSshOf, startSystem } from "../rig/systems.ts";

const sshd = await sshdForFile();

async function newKey(args) {
  const path = join(scratch(), "key");
  await makeKey(path, args);
  return path;
}

async function ownSshd(config) {
  const server = await startSshd({ config });
  onTestFinished(server.stop);
  return server;
}

async function expectCause(site, cause) {
  const result = await site.run("status");
  expect(result).toMatchObject({ outcome: "failed", message: expect.stringMatching(cause) });
  expect(result.message).not.toMatch(/firewall|ssh-keyscan/);
  return result;
}

test("a certificate is used, from beside the key or pasted with it", async () => {
  const [authority, key] = [await newKey(), await newKey()];
  const sign = (name) => execa("ssh-keygen", ["-q", "-s", authority, "-I", "test", "-n", name, `${key}.pub`]);
  const site = await makeSite({ sshd: await ownSshd([`TrustedUserCAKeys ${authority}.pub`]), init: false });
  site.env.PAWL_SSH_KEY = key;
  await sign("someone-else");
  await expectCause(site, /certificate was refused/);
  await sign(userInfo().username);
  expect(await site.run("status")).toMatchObject({ state: "uninitialised" });
  const pasted = [key, `${key}-cert.pub`].map((path) => readFileSync(path, "utf8").replaceAll("\n", "\r\n")).join("");
  expect(await site.run("status", `--ssh-key=${pasted}`)).toMatchObject({ state: "uninitialised" });
  renameSync(`${key}.pub`, `${key}-cert.pub`);
  expect(await site.run("status")).toMatchObject({ outcome: "invalid", message: expect.stringMatching(/no certif/) });
});

test("a server that offers only ssh-rsa is named, and not tried again", async () => {
  const rsa = await newKey(["-t", "rsa", "-b", "2048", "-N", ""]);
  const site = await makeSite({ sshd: await ownSshd([`HostKey ${rsa}`, "HostKeyAlgorithms ssh-rsa"]), init: false });
  const { stderr } = await expectCause(site, /only offered as ssh-rsa/);
  expect(stderr).not.toContain("trying again");
});

test.for(["Debian 11", "Debian 12", "Debian 13"])(
  "the ssh of %s: a revoked and a changed host key",
  async (name, context) => {
    needRoot(context);
    const site = await makeSite({ sshd, init: false, env: { PATH: await pathWithSshOf(name) } });
    const line = readFileSync(sshd.knownHosts, "utf8");
    site.env.PAWL_KNOWN_HOSTS = `${line}@revoked * ${sshd.hostPublicKey}`;
    await expectCause(site, /is marked @revoked/);
    site.env.PAWL_KNOWN_HOSTS = line.replace(sshd.hostPublicKey, readFileSync(`${await newKey()}.pub`, "utf8"));
    await expectCause(site, /is not the one in the known hosts/);
  },
);

test("OpenSSH 10's penalty after refused logins is named", async (context) => {
  needRoot(context);
  const system = await startSystem("Debian 13", { config: ["PerSourcePenalties authfail:60 noauth:0"] });
  const site = await makeSite({ sshd: system, init: false });
  expect((await site.run("status", "--ssh-key", await newKey())).message).toContain("refused the key");
  await expectCause(site, /PerSourcePenalties/);
});

test("the post-quantum warning is not quoted as a cause", () => {
  const stderr = `** WARNING: connection is not using a post-quantum key exchange algorithm.\r
** This session may be vulnerable to "store now, decrypt later" attacks.\r
** The server may need to be upgraded. See https://openssh.com/pq.html\r
Permission denied (publickey).\r\n`;
  expect(lastWords({ stderr, exitCode: 255 })).toBe("\n  | Permission denied (publickey).");
});

test.for([
  ["darwin", "/srv/site", /must be Linux, and this is macOS/],
  ["win32", "deploy@127.0.0.1:/srv/site", /Windows.*WSL/s],
])("a client that takes itself for %s refuses %s", async ([platform, target, cause]) => {
  const preload = join(scratch(), "platform.cjs");
  writeFileSync(preload, `Object.defineProperty(process, "platform", { value: "${platform}" });`);
  const site = await makeSite({ init: false, env: { NODE_OPTIONS: `--require=${preload}`, PAWL_TARGET: target } });
  expect(await site.run("status")).toMatchObject({ outcome: "invalid", message: expect.stringMatching(cause) });
});

test("a Windows server is named, by its path or by its shell's words", () => {
  for (const target of ["C:\\site", "C:/site", "me@host:C:\\site", "host:/c:/site", "ssh://me@host:22/C:/site"]) {
    expect(() => parseTarget(target), target).toThrow("Windows path");
  }
  const stderr = "'bash' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n";
  expect(diagnose({ stderr, exitCode: 1 }, parseTarget("host:site"), false).message).toContain("runs Windows");
});
