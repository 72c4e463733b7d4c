import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { deployUid, pawlUnder } from "../rig/namespace.ts";
import { bundle, makeSite, scratch } from "../rig/pawl.ts";
import { snapshot } from "../rig/snapshot.ts";
import { makeKey } from "../rig/sshd.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const page = { "index.html": "page" };

async function expectInvalid(site, dir, named, ...flags) {
  const before = await snapshot(site.root);
  const result = await site.run("publish", dir, "--pipeline-id", 9, ...flags);
  expect(result).toMatchObject({ outcome: "invalid", exitCode: 2, message: expect.stringContaining(named) });
  expect(await snapshot(site.root)).toEqual(before);
}

test("odd names, dotfiles and inner links arrive intact, and survive a rename", async () => {
  const site = await makeSite();
  const names = [
    "-",
    "--help",
    " a b ",
    "new\nline",
    "tab\t",
    "back\\slash",
    "$(x)`y`",
    "*?[",
    "'\"",
    "é",
    "e\u0301",
    "😀",
    "\uFFFD",
    "\uFF5E",
    "%s",
    "...",
  ];
  const long = `${"d".repeat(255)}/${"é".repeat(127)}`;
  const tree = (prefix) => ({
    ...page,
    ".well-known/security.txt": "s",
    empty: {},
    ...Object.fromEntries([...names, long].map((name) => [`${prefix}${name}`, name])),
    "links/up": { link: "../index.html" },
    "links/long": { link: `../${long}` },
    "links/dangling": { link: "./nowhere" },
    "links/top": { link: ".." },
  });
  for (const [index, prefix] of ["", "", "moved/"].entries()) {
    const result = await site.publish(index + 1, tree(prefix));
    expect(result).toMatchObject({ outcome: "accepted", stderr: expect.not.stringContaining("warning") });
    expect(readTree(site.path("current"))).toEqual(tree(prefix));
  }
  expect((await site.run("verify")).outcome).toBe("done");
});

test("what looks private is refused by name, until a flag says what is meant", async () => {
  const site = await makeSite();
  const keyFile = join(scratch(), "key");
  await makeKey(keyFile);
  const key = readFileSync(keyFile, "utf8");
  const secrets = {
    ".git/config": "x",
    "a/.env.production": "x",
    ".ENV": "x",
    "notes.txt": key,
    "sa.json": JSON.stringify({ key }),
  };
  for (const [path, content] of Object.entries(secrets)) {
    await expectInvalid(site, site.build({ ...page, [path]: content }), path.replace("/config", ""));
  }
  const talk = { "keys.html": "-----BEGIN RSA PRIVATE KEY-----\n... your key ...", ".gitignore": "" };
  const flags = ["--exclude", ".git", "--exclude", "*.{txt,json}", "--exclude", "/.ENV", "--allow", ".env.*"];
  expect((await site.publish(1, { ...page, ...talk, ...secrets }, ...flags)).outcome).toBe("accepted");
  expect(readTree(site.path("current"))).toEqual({ ...page, ...talk, "a/.env.production": "x" });
});

test.each([
  ["an absolute link", { bad: { link: "/etc/hostname" } }],
  ["a link that leaves", { "a/bad": { link: "../../x" } }],
  ["a link that leaves through another", { "a/top": { link: ".." }, bad: { link: "a/top/.." } }],
])("%s is refused", async (_, tree) => {
  const site = await makeSite();
  await expectInvalid(site, site.build({ ...page, ...tree }), "bad");
});

test("all bad links are named at once, and one into the build gets the target that mends it", async () => {
  const site = await makeSite();
  const dir = site.build({ ...page, "store/a": "a", "public/b": "", out: { link: site.root } });
  const links = { "public/store": `${dir}/store`, gone: "/nonexistent/x", detour: "missing/../x" };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(dir, path));
  const { message } = await site.run("publish", dir, "--pipeline-id", 1);
  expect(message).toMatch(/"public\/store" -> "\.\.\/store"\nMake each again with ln /);
  expect(message).toMatch(/"out" -> .*\nReplace them with copies .* --exclude \/out$/m);
  expect(message).toMatch(/lead to nothing here:\n {2}"detour" -> .*\n {2}"gone" -> /);
  rmSync(join(dir, "public/store"));
  symlinkSync("../store", join(dir, "public/store"));
  const advised = message.match(/--exclude \S+/g).flatMap((flag) => flag.split(" "));
  expect((await site.run("publish", dir, "--pipeline-id", 1, ...advised)).outcome).toBe("accepted");
  expect(site.page("public/store/a")).toBe("a");
});

test.for(["a", "a/b"])("an unreadable %s is named, outside any collapsed section of the log", async (path) => {
  const dir = scratch();
  const build = writeTree(join(dir, "build"), { ...page, "a/b": "" });
  copyFileSync(bundle, join(dir, "pawl.cjs"));
  chmodSync(join(build, path), 0);
  const asUser = process.getuid() === 0 ? ["setpriv", `--reuid=${deployUid}`] : ["env"];
  const args = ["pack", build, "--pipeline-id", 1, "--passport", join(dir, "passport")];
  const { outcome, message, stderr } = await pawlUnder(asUser, args, { GITLAB_CI: "true" }, join(dir, "pawl.cjs"));
  chmodSync(join(build, path), 0o755);
  expect([outcome, message]).toEqual([
    "invalid",
    expect.stringContaining(`"${path}" cannot be read: permission denied`),
  ]);
  const before = stderr.slice(0, stderr.indexOf("cannot be read"));
  expect(before.split("section_end")).toHaveLength(before.split("section_start").length);
});

test("a link with a detour that stays inside is kept", async () => {
  const site = await makeSite();
  await site.publish(1, { ...page, "a/b": "", detour: { link: "a/../index.html" } });
  expect(site.page("detour")).toBe("page");
});

test("a pipe, and a name that is not UTF-8, are refused", async () => {
  const site = await makeSite();
  const [withPipe, withName] = [site.build(page), site.build(page)];
  await execa("mkfifo", [join(withPipe, "pipe")]);
  await expectInvalid(site, withPipe, '"pipe"');
  writeFileSync(Buffer.from(`${withName}/caf\xe9`, "latin1"), "");
  await expectInvalid(site, withName, "UTF-8");
});

test("a build that is missing, empty or without the live front page is refused", async () => {
  const site = await makeSite();
  await site.publish(1);
  await expectInvalid(site, join(site.dir, "nowhere"), 'nowhere" does not exist.');
  await expectInvalid(site, site.path("current/index.html"), "is not a directory");
  await expectInvalid(site, "", "empty");
  await expectInvalid(site, site.build({ "only/directories": {} }), "no files");
  await expectInvalid(site, site.build({ "dist/index.html": "one level down" }), "front page");
  expect((await site.publish(2, { "a.json": "{}" }, "--allow", "index.html")).outcome).toBe("accepted");
});

test("a build past a limit is refused without being read", async () => {
  const site = await makeSite({ env: { NODE_OPTIONS: "--max-old-space-size=64" } });
  const huge = site.build(page);
  truncateSync(join(huge, "index.html"), 101e9);
  await expectInvalid(site, huge, "100 GB");
  const deep = site.build(page);
  mkdirSync(join(deep, ...Array(13).fill("d".repeat(250))), { recursive: true });
  await expectInvalid(site, deep, "3000 bytes");
});

test("a glob takes parentheses and the like as they stand, and a malformed one is refused", async () => {
  const site = await makeSite();
  const left = ["app/(admin)/secret.js", "report (1).pdf", "a|b", "c++", "$x^", 'say "hi"', "[slug].js"];
  const stays = { ...page, "app/admin/keep.js": "", a: "", c: "", "say hi": "" };
  const tree = { ...stays, ...Object.fromEntries(left.map((path) => [path, ""])) };
  await site.publish(1, tree, ...left.flatMap((path) => ["--exclude", path.replace("/secret.js", "")]));
  expect(readTree(site.path("current"))).toEqual(stays);
  for (const glob of ["[z-a]", "*.{a,b"]) await expectInvalid(site, site.build(page), "malformed", "--exclude", glob);
  await expectInvalid(site, site.build({ "index.html": { link: "gone" }, a: "" }), "front page");
});
