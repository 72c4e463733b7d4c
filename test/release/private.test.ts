import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { checkLayout } from "../../src/release/layout.ts";
import { pieceBytes } from "../../src/release/read.ts";
import { scanBuild } from "../../src/release/scan.ts";
import { pawl, scratch } from "../rig/pawl.ts";
import { makeKey } from "../rig/sshd.ts";
import { writeTree } from "../rig/tree.ts";

/** The paths that a scan refuses. */
async function refused(tree, options = {}) {
  const dir = writeTree(scratch(), { "index.html": "page", ...tree });
  const { message = "" } = await scanBuild(dir, { exclude: [], allow: [], ...options }).catch((error) => error);
  return Array.from(message.matchAll(/^ {2}(".*")$/gm), ([, path]) => JSON.parse(path)).sort();
}

const pem = (type, options, encoding) =>
  generateKeyPairSync(type, options).privateKey.export({ format: "pem", type: "pkcs8", ...encoding });
const rsa = pem("rsa", { modulusLength: 2048 });
const locked = pem("ec", { namedCurve: "P-256" }, { type: "sec1", cipher: "aes-128-cbc", passphrase: "secret" });
const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le");
const base64 = (content) => Buffer.from(content).toString("base64");
const variable = (name) => `\${${name}}`;

test("credential files are refused by name, at any depth and in any case, all in one run", async () => {
  const names = `.git-credentials .netrc _netrc a/.htpasswd .aws/credentials .svn b/.HG .vscode/sftp.json .ssh .pgpass
    sftp-config.json .docker/config.json .kube/config config/master.key terraform.tfstate .dev.vars
    production.env a/Docker.ENV prod.env.bak terraform.tfvars a.auto.tfvars.json terraform.tfstate.17.backup`.split(
    /\s+/,
  );
  const tree = Object.fromEntries(names.map((name) => [name, "x"]));
  expect(await refused({ ...tree, "key.pem": rsa })).toEqual([...names, "key.pem"].sort());
  expect(await refused(tree, { allow: names.slice(1) })).toEqual([names[0]]);
});

test("a page may have the name of a file of secrets, and an editor's backup may not", async () => {
  const pages = ["process.env", "import.meta.env", "terraform.tfvars", "terraform.tfstate", "env.staging"];
  const harmless = ["env.js", "env.production.js", "process.env.swf", "index.html~", "a.bak", ".a.swp"];
  const names =
    `prod.env~ prod.tfvars.bak .production.env.swp env.production a/env.local.old .env.staging.swo #prod.env#
    prod.env.~1~ prod.env.local.save .htpasswd.bak config/.master.key.swp process.env/a.env`.split(/\s+/);
  const files = [...pages.map((page) => `${page}/index.html`), ...harmless, ...names, ".env/a", ".git.old/a"];
  const tree = { ...Object.fromEntries(files.map((name) => [name, "x"])), ".npmrc~": "_authToken=abc" };
  expect(await refused(tree)).toEqual([...names, ".env", ".git.old", ".npmrc~"].sort());
});

test("a tool's settings are refused when they hold a token", async () => {
  const tree = {
    ".npmrc": "//registry.npmjs.org/:_authToken=npm_abc\n",
    "a/.npmrc": 'fund=false\r\n_auth = "dXNlcg=="\r\n',
    "b/.npmrc": utf16("; //host/:_password=cGFzcw==\n"),
    ".yarnrc.yml": 'npmAuthToken: "abc"',
    ".yarnrc": '"//host/:_authToken" "abc"',
    "bunfig.toml": 'registry = { token = "abc" }',
    ".pypirc": "[pypi]\npassword = pypi-abc",
    ".sentryclirc": "[auth]\ntoken=abc",
    "auth.json": JSON.stringify({ "http-basic": { "repo.example.com": { password: "x" } } }, null, 2),
  };
  expect(await refused(tree)).toEqual(Object.keys(tree).sort());
});

test("a private key is found however it was saved or embedded, and in a file of any size", async () => {
  const path = join(scratch(), "key");
  await makeKey(path);
  const filler = (bytes) => "x".repeat(bytes);
  const tree = {
    openssh: readFileSync(path),
    shortest: pem("ed25519"),
    locked,
    "locked, CRLF": crlf(locked),
    "locked, CR": locked.replaceAll("\n", "\r"),
    "locked, on one line": locked.replaceAll("\n", " "),
    "locked, in JSON": JSON.stringify(crlf(locked)),
    "UTF-16": utf16(rsa),
    "indented.yml": rsa.replace(/^/gm, "    "),
    "from PHP.json": JSON.stringify(rsa).replaceAll("/", "\\/"),
    "joined.js": rsa.replace(/^(.+)$/gm, '"$1\\n" +'),
    "app.js.map": JSON.stringify(JSON.stringify(rsa)),
    pgp: rsa.replaceAll("PRIVATE KEY-----", "PGP PRIVATE KEY BLOCK-----").replace("\n", "\nVersion: 2\n\n"),
    putty: "PuTTY-User-Key-File-3: ssh-ed25519\r\n",
    "bundle.js": filler(100_000) + JSON.stringify(rsa),
    ...Object.fromEntries([5, 20, 100].map((back) => [`seam ${back}`, filler(2 * pieceBytes - back) + locked])),
  };
  expect(await refused(tree)).toEqual(Object.keys(tree).sort());
});

test("a private key is found in base64, alone or embedded at any offset", async () => {
  const path = join(scratch(), "key");
  await makeKey(path);
  const openssh = readFileSync(path, "utf8");
  const bodyOf = (key) => key.replace(/^-----.*\n/gm, "");
  const keys = { openssh, rsa, locked, account: JSON.stringify({ type: "service_account", private_key: rsa }) };
  const tree = {
    "UTF-16": base64(utf16(rsa)),
    putty: base64("PuTTY-User-Key-File-3: ssh-ed25519\r\nEncryption: none\r\n"),
    "bare OpenSSH": bodyOf(openssh),
    "bare PKCS 8": bodyOf(pem("ed25519")),
    "bare PKCS 1": bodyOf(pem("rsa", { modulusLength: 2048 }, { type: "pkcs1" })),
    seam: `${"x".repeat(pieceBytes - 25)} ${base64(rsa)}`,
  };
  for (const [name, key] of Object.entries(keys)) {
    tree[name] = base64(key);
    tree[`${name}, wrapped`] = base64(crlf(key)).replace(/.{76}/g, "$&\r\n");
    for (const start of ["", " ", "  "]) tree[`${name}${start}.yml`] = `data:\n  key: ${base64(start + key)}\n  a: b\n`;
  }
  expect(await refused(tree)).toEqual(Object.keys(tree).sort());
});

test.for([
  [
    "a dependency's tests",
    51,
    (index) => `node_modules/ssh2/test/fixtures/${index % 2}/${index}.pem`,
    "/node_modules/ssh2/test",
  ],
  ["one directory", 51, (index) => `node_modules/a/${index} a,b..{c}.pem`, "/node_modules/a/"],
  ["more directories than a flag takes", 400, (index) => `node_modules/@a/${index}/key.pem`, "node_modules/@a/399"],
])("the advice for many keys in %s works at once, and leaves the rest", async ([, count, pathOf, named]) => {
  const keys = Array.from({ length: count }, (_, index) => pathOf(index));
  const rest = ["index.html", "node_modules/a/index.js", "node_modules/ssh2/lib/index.js", "node_modules/@a/1/a.js"];
  const dir = writeTree(
    scratch(),
    Object.fromEntries([...keys.map((key) => [key, rsa]), ...rest.map((path) => [path, ""])]),
  );
  const pack = ["pack", dir, "--pipeline-id", 1, "--passport", join(scratch(), "passport")];
  const [, advice] = /Leave it out with (.*)/.exec((await pawl(pack)).message);
  const flags = (await execa("sh", ["-c", `printf '%s\\n' ${advice}`])).stdout.split("\n");
  expect((await pawl([...pack, ...flags])).message).toContain(`has ${rest.length} files`);
  const allowing = flags.map((word) => word.replace("--exclude", "--allow"));
  expect((await pawl([...pack, ...allowing])).message).toContain(`has ${rest.length + count} files`);
  expect(advice).toContain(named);
});

test("what only resembles a secret is published", async () => {
  const [begin, line, ...rest] = rsa.trim().split("\n");
  const end = rest.at(-1);
  expect(
    await refused({
      ".npmrc": `engine-strict=true\nalways-auth=true\n//host/:_authToken=${variable("NPM_TOKEN")}\n_auth=\nfund=false`,
      ".yarnrc.yml": `npmAuthToken: "${variable("TOKEN")}"`,
      "locales/en/auth.json": JSON.stringify({ bearer: { title: "Token" }, password: "Password" }),
      "docs/npmrc.html": "//registry.npmjs.org/:_authToken=npm_example",
      "docs/netrc/index.html": "",
      ".vscode/settings.json": "{}",
      ".aws/config": "",
      ".htaccess": "",
      ".gitignore": "",
      credentials: "",
      "env.js": "",
      "config/prod.env.js": "",
      "terraform.tfvars.example": "",
      "parser.b64": base64(`if (text.startsWith("${begin}")) return "${end}";`),
      "public.b64": base64(createPublicKey(rsa).export({ type: "spki", format: "der" })),
      "elided.html": `${begin}\n${line}\n...\n${end}`,
      "placeholder.html": `${begin}\n${"X".repeat(64)}\n${end}`,
      "parser.js": `if (text.startsWith("${begin}")) return "${end}";`,
      "public.pem": rsa.replaceAll("PRIVATE", "PUBLIC"),
      "libcrypto.so": `\0${"x".repeat(100_000)}${rsa}`,
    }),
  ).toEqual([]);
});

test("a file that is built and shared is not offered --allow, which would only collide", async () => {
  const dir = writeTree(scratch(), { "index.html": "page", ".env": "x" });
  const { message } = await scanBuild(dir, { exclude: [], allow: [], shared: [".env"] }).catch((error) => error);
  expect(message).toMatch(/server's copy.* --exclude \/\.env$/);
  expect(message).not.toContain("--allow");
});

test("a shared directory may have the name of a file of secrets", () => {
  const tree = { directory: ".", directories: ["process.env"], files: [], links: [] };
  const share = (path) => () => checkLayout(tree, { shared: [path], allow: [] });
  for (const path of ["process.env", "a.env/", "a.env/uploads"]) expect(share(path)).not.toThrow();
  for (const path of ["a.env", "a.env~", ".ssh/", ".git/a"]) expect(share(path)).toThrow("looks private");
});
