import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readKnownHosts, readPrivateKey } from "../../src/connection/credentials.ts";
import { readPassport } from "../../src/release/passport.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { makeKey } from "../rig/sshd.ts";

const sshd = await sshdForFile();
const key = readFileSync(sshd.key, "utf8");

const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le");
const base64 = (content) => Buffer.from(content).toString("base64");

const saved = {
  clean: (text) => text,
  CRLF: crlf,
  CR: (text) => text.replaceAll("\n", "\r"),
  "no final newline": (text) => text.trimEnd(),
  "a byte order mark": (text) => `\uFEFF${crlf(text)}`,
  "indented, with blank lines": (text) => `\n${text.replace(/^(.+)$/gm, "\t $1  \n")}`,
  "UTF-16": utf16,
  "UTF-16, big-endian": (text) => utf16(text).swap16(),
};
const pasted = {
  base64,
  "wrapped base64": (text) => base64(text).replace(/.{76}/g, "$&\r\n"),
  "base64 of UTF-16": (text) => base64(utf16(text)),
  "escaped line ends": (text) => text.replaceAll("\n", "\\n"),
};

function fileOf(content) {
  const path = join(scratch(), "saved file");
  writeFileSync(path, content);
  return path;
}

test.for(Object.entries({ ...saved, ...pasted }))("a key and known hosts: %s", ([, change]) => {
  const hosts = `# a comment\n[127.0.0.1]:22 ${sshd.hostPublicKey}\n`;
  const forms = (content) => (typeof content === "string" ? [content, fileOf(content)] : [fileOf(content)]);
  for (const value of forms(change(key))) expect(readPrivateKey(value)).toBe(readPrivateKey(key));
  for (const value of forms(change(hosts))) {
    expect(readKnownHosts(value).split("\n")).toContain(`[127.0.0.1]:22 ${sshd.hostPublicKey}`);
  }
});

test("a passport reads the same however it was saved, and a damaged one is named", async () => {
  const site = await makeSite({ init: false });
  const path = join(site.dir, "passport.json");
  await site.run("pack", site.build({ "index.html": "x" }), "--passport", path, "--pipeline-id", 7, "--project", "é");
  const text = readFileSync(path, "utf8");
  for (const change of Object.values(saved)) expect(readPassport(fileOf(change(text)))).toEqual(JSON.parse(text));
  expect(readPassport(fileOf(text.replace('"production"', '" production "')))).toEqual(JSON.parse(text));
  expect(() => readPassport(fileOf(text.slice(0, 50)))).toThrow("is not JSON");
  expect(() => readPassport(fileOf(text.replace(/"pipeline_id": ?7/, '"pipeline_id":"7"')))).toThrow("pipeline_id");
  expect(() => readPassport(fileOf(text.replace(/"pipeline_id": ?7/, '"pipeline_id":8')))).toThrow("does not fit");
});

test.for([
  ["ed25519", []],
  ["ecdsa", ["-m", "PEM"]],
  ["rsa", ["-b", "2048", "-m", "PKCS8"]],
])("a pasted %s key logs in, and one with a passphrase is invalid", async ([type, format]) => {
  const site = await makeSite({ sshd, init: false });
  const [plain, locked] = ["plain", "locked"].map((name) => join(site.dir, name));
  await makeKey(plain, ["-t", type, ...format, "-N", ""]);
  await makeKey(locked, ["-t", type, ...format, "-N", "passphrase"]);
  sshd.authorize(readFileSync(`${plain}.pub`, "utf8"));
  site.env.PAWL_SSH_KEY = readFileSync(plain, "utf8").replaceAll("\n", " ");
  expect(await site.run("status")).toMatchObject({ state: "uninitialised" });
  expect(await site.run("status", "--ssh-key", locked)).toMatchObject({
    outcome: "invalid",
    message: expect.stringContaining("has a passphrase"),
  });
});

const lines = key.trimEnd().split("\n");

test.for([
  ["is a public key", readFileSync(`${sshd.key}.pub`, "utf8")],
  ["is a public key", `${sshd.key}.pub`],
  ["is a PuTTY key", "PuTTY-User-Key-File-3: ssh-ed25519\r\nEncryption: none\r\n"],
  ["cut short", lines.slice(0, -1).join("\n")],
  ["cut short", lines.slice(1, -1).join("\n")],
  ["cut short", lines.toSpliced(3, 1).join("\n")],
  ["cut short", lines.toSpliced(-2, 1).join("\n")],
  ["a file that exists", "/nonexistent/key"],
  ["in quotes", `"${sshd.key}"`],
  ["neither a private key nor", "$DEPLOY_KEY"],
])("a key that %s is invalid, and is not quoted (%#)", async ([problem, value]) => {
  const site = await makeSite({ sshd, init: false, env: { PAWL_SSH_KEY: value } });
  const result = await site.run("status");
  expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining(problem) });
  for (const line of lines.slice(1, -2)) expect(result.stderr).not.toContain(line);
});

test("an empty key file is called empty", () => {
  expect(() => readPrivateKey(fileOf("\r\n"))).toThrow("is an empty file");
});

test("known hosts without a host's line are refused, and not quoted", () => {
  for (const value of [key, sshd.hostPublicKey, "# only a comment", "SHA256:a fingerprint"]) {
    expect(() => readKnownHosts(value)).toThrow(/^The known hosts .* have no line of the form/);
  }
});
