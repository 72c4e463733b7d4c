import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scanBuild } from "../../src/release/scan.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { pawl, scratch } from "../rig/pawl.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const key = generateKeyPairSync("ed25519").privateKey.export({ format: "pem", type: "pkcs8" });
const script = "assets/admin-B7xK2mQ9.js";
const leak = { [script]: key, [`${script}.gz`]: gzipSync(key), [`${script}.br`]: brotliCompressSync(key) };
const clean = { "index.html": "page", "assets/app.js": "app", "assets/app.js.gz": "packed" };

const scan = (tree, options) => scanBuild(writeTree(scratch(), tree), { exclude: [], allow: [], ...options });
const pathsOf = ({ files, links }) => [...files, ...links].map(({ path }) => path).sort();

test.for([`/${script}`, "assets/admin-*.js"])("pack and publish leave out the copies of %s", async (glob) => {
  const site = await makeLiveSite();
  const build = writeTree(join(site.dir, "dist"), { ...clean, ...leak, [`${script}.zst`]: "packed" });
  const flags = ["--pipeline-id", 1, "--exclude", glob];
  const { release } = await expectOutcome("done", pawl(["pack", build, "--passport", join(site.dir, "p"), ...flags]));
  expect(await site.run("publish", build, ...flags)).toMatchObject({ outcome: "accepted", release });
  expect(readTree(site.path("current"))).toEqual(clean);
});

test("only a file beside an excluded file is its copy", async () => {
  const kept = { "backup.sql.gz": "", "docs.gz": "", "a.sql.gz/index.html": "", "a.sql.zip": "" };
  const gone = {
    "docs/a": "",
    "a.sql": "",
    "a.sql.br": { link: "docs.gz" },
    "b.sql": "",
    "b.sql.gz": "",
    "b.sql.gz.br": "",
  };
  const build = await scan({ ...kept, ...gone }, { exclude: ["*.sql", "/docs"] });
  expect(pathsOf(build)).toEqual(Object.keys(kept).sort());
});

test("a private file's copies are refused with it, and allowed with it", async () => {
  const secrets = { ...leak, "prod.env": "", "prod.env.zst": "", ".env": "", ".env.gz": "" };
  const { message } = await scan({ ...clean, ...secrets }).catch((error) => error);
  const named = Array.from(message.matchAll(/^ {2}"(.*)"$/gm), ([, path]) => path);
  expect(named.sort()).toEqual(Object.keys(secrets).sort());
  const allow = [script, "prod.env", ".env"];
  expect(pathsOf(await scan(secrets, { allow }))).toEqual(named);
  await expect(scan({ ".env.gz": "" }, { allow })).rejects.toThrow("looks private");
});

test("a passport's copy is left out before the passport is written, as it is after", async () => {
  const dir = writeTree(scratch(), { ...clean, "passport.gz": "" });
  const options = { exclude: [], allow: [], passport: join(dir, "passport") };
  expect(pathsOf(await scanBuild(dir, options))).toEqual(Object.keys(clean).sort());
  expect(pathsOf(await scanBuild(writeTree(dir, { passport: "" }), options))).toEqual(Object.keys(clean).sort());
});
