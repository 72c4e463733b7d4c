import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import {
  archiveOf,
  digestOfEntries,
  directory,
  file,
  hardLink,
  installScript,
  rawRequest,
  sendRaw,
  symlink,
  tarOf,
} from "../rig/raw-client.ts";
import { snapshot } from "../rig/snapshot.ts";
import { writeTree } from "../rig/tree.ts";

const secret = "not for the key's holder";
const page = file("index.html", "page 2");
const keepNothing = file("keep", "-\0");
const oldPage = file("index.html", "page 1");
// From ROOT/.pawl/uploads/ID/tree, where archives are unpacked, and from ROOT/releases/NAME.
const upFromTree = "../../../../../outside";
const upFromRelease = "../../../outside";

/** A root with one release, beside a directory that nothing may read or change. */
async function arrange() {
  const site = await makeSite();
  const { release } = await site.publish(1);
  const outside = writeTree(join(site.dir, "outside"), { secret });
  const script = await installScript();
  const guarded = () => Promise.all([snapshot(outside), snapshot(site.path("releases", release))]);
  const before = await guarded();
  const upload = async ({ plan = [], content = [page], claims = content, fields = {} }) => {
    const request = { command: "publish", pipeline: 2, digest: digestOfEntries(claims), upload: true, ...fields };
    const survey = rawRequest({ command: "survey", pipeline: 2 });
    const sent = await sendRaw(script, site.root, survey, rawRequest(request), archiveOf(plan), archiveOf(content));
    expect(await guarded()).toEqual(before);
    expect(sent.stdout + sent.stderr).not.toContain(secret);
    return sent.replies[1];
  };
  const expectRefusals = async (cause, uploads) => {
    for (const [name, attempt] of Object.entries(uploads)) {
      expect((await upload(attempt)).cause, name).toMatch(cause);
      expect(readdirSync(site.path("releases")), name).toEqual([release]);
      expect(readdirSync(site.path(".pawl/uploads")), name).toEqual([]);
    }
    expect(site.live()).toBe(release);
  };
  return { site, release, outside, upload, expectRefusals };
}

/** A recipe that makes the file "copy" from `source`, with the digest that it would give. */
function copying(source, content, pieces = `/dev/fd/5/0\0${source}\0/dev/fd/5/1\0`) {
  const archive = tarOf([file("copy", content)]);
  const plan = [file("0", archive.subarray(0, 512)), file("1", archive.subarray(512 + content.length, 1024))];
  return { plan: [keepNothing, ...plan, file("copies.pieces", pieces)], claims: [page, file("copy", content)] };
}

test("a hand-made upload that keeps to the rules is accepted", async () => {
  const { site, upload } = await arrange();
  const content = [page, directory("a"), symlink("a/up", "../index.html")];
  const { plan } = copying("./index.html", "page 1");
  expect(await upload({ plan, content, claims: [...content, file("copy", "page 1")] })).toMatchObject({
    outcome: "accepted",
  });
  expect([site.page("a/up"), site.page("copy")]).toEqual(["page 2", "page 1"]);
});

test("paths and links cannot carry a write out of the upload", async () => {
  const { outside, release, site, expectRefusals } = await arrange();
  const attempts = {
    "..": [file(`${upFromTree}/secret`)],
    ".. after a directory": [directory("a"), file(`a/../${upFromTree}/new`)],
    "an absolute path": [file(`${outside}/secret`)],
    "a write through an absolute link": [symlink("out", outside), file("out/new")],
    "a write through a relative link": [symlink("out", upFromTree), file("out/secret")],
    "a write through two links": [symlink("b", outside), symlink("a", "b"), file("a/new")],
    "a link swapped after a write": [
      directory("d"),
      symlink("s", "d"),
      symlink("s/secret", ".."),
      symlink("s", outside),
    ],
    "a mode set through a link": [symlink("out", outside), directory("out/.", 0o700)],
    "a hard link to a file outside": [hardLink("h", `${outside}/secret`)],
    "a hard link through a link": [symlink("out", outside), hardLink("h", "out/secret")],
    "a hard link to an earlier release": [hardLink("h", `../../../../releases/${release}/index.html`), file("h")],
    "a write into an earlier release": [symlink("old", site.path("releases", release)), file("old/index.html")],
  };
  for (const part of ["plan", "content"]) {
    const uploads = Object.entries(attempts).map(([name, entries]) => [`${part}: ${name}`, { [part]: entries }]);
    await expectRefusals(/^(archive|upload|digest)$/, Object.fromEntries(uploads));
  }
});

test("links that leave the release are refused, though the digest is right", async () => {
  const { outside, release, expectRefusals } = await arrange();
  await expectRefusals(/^archive$/, {
    absolute: { content: [page, symlink("out", outside)] },
    relative: { content: [page, symlink("out", upFromRelease)] },
    "to the parent": { content: [page, symlink("out", "..")] },
    "to another release": { content: [page, symlink("out", `../${release}`)] },
    "one step too far": { content: [page, directory("a"), symlink("a/out", "./.././..")] },
    "with doubled slashes": { content: [page, directory("a"), symlink("a/out", "..//..")] },
    "by way of a link that stays inside": { content: [page, symlink("here", "."), symlink("out", "here/..")] },
    "made through a link": { content: [page, symlink("here", "."), symlink("here/out", "..")] },
    "by a second name": { content: [page, directory("a"), symlink("a/up", ".."), hardLink("out", "a/up")] },
  });
});

test("only plain files and directories are admitted", async () => {
  const { expectRefusals } = await arrange();
  await expectRefusals(/^(archive|upload)$/, {
    device: { content: [page, { type: "CharacterDevice", path: "null", devmaj: 1, devmin: 3 }] },
    pipe: { content: [page, { type: "FIFO", path: "pipe" }] },
    "pipe in the plan": { plan: [{ type: "FIFO", path: "keep" }] },
    "hard link": { content: [page, hardLink("twin", "index.html")], claims: [page, file("twin", "page 2")] },
  });
});

test("a private file and a closed directory get pawl's modes", async () => {
  const { site, upload } = await arrange();
  await upload({ content: [file("index.html", "page 2", 0o600), directory("a", 0o500)] });
  expect(["index.html", "a"].map((path) => statSync(site.path("current", path)).mode & 0o7777)).toEqual([0o644, 0o755]);
});

test.for(["4755", "2755", "777"])("mode %s never reaches a release", async (mode) => {
  const { site, upload } = await arrange();
  const { outcome } = await upload({ content: [page, file("tool", "#!/bin/sh\n", Number.parseInt(mode, 8))] });
  if (outcome === "accepted") expect(statSync(site.path("current/tool")).mode & 0o7777).toBe(0o755);
  else expect(outcome).toBe("invalid");
});

test("a plan can take nothing but the base's own files", async () => {
  const { site, outside, expectRefusals } = await arrange();
  const forged = `k${"0".repeat(64)}  ./${upFromRelease}/secret`;
  await expectRefusals(/^archive$/, {
    "an absolute piece": copying(`${outside}/secret`, secret),
    "a relative piece": copying(`./${upFromRelease}/secret`, secret),
    "a piece of the root's state": copying("../../max-generation", readFileSync(site.path("max-generation"), "utf8")),
    "a piece below the plan's descriptor": copying(`/dev/fd/5/${upFromTree}/secret`, secret),
    "a piece with no end": copying("", secret, `${outside}/secret`),
    "a piece of two lines": copying("", secret, `/dev/fd/5/0\n${outside}/secret\0`),
    "an option as a piece": copying("--help", secret),
    "a link as a piece": { plan: [keepNothing, symlink("0", `${outside}/secret`), file("a.pieces", "/dev/fd/5/0\0")] },
    "a link as the blocks": { plan: [symlink("blocks", `${outside}/secret`)] },
    "a forged mark": { plan: [file("keep", `${forged}\0`)] },
    "a forged mark on a second line": { plan: [file("keep", `k\n${forged}\0`)] },
  });
});

test("a file that is shared with an earlier release is never written or touched", async () => {
  const { expectRefusals } = await arrange();
  await expectRefusals(/^base-altered$/, { "kept and sent": { plan: [file("keep", "k\0")], claims: [oldPage] } });
});

test("the server computes the digest itself", async () => {
  const { expectRefusals } = await arrange();
  await expectRefusals(/^digest$/, { "another build's": { claims: [oldPage] } });
});

test("what comes in .pawl-web is outside the digest, but is vetted and verified", async () => {
  const { site, upload, expectRefusals } = await arrange();
  const content = [page, directory(".pawl-web"), file(".pawl-web/rules")];
  await expectRefusals(/^archive$/, {
    link: { content: [...content, symlink(".pawl-web/out", "../..")], claims: [page] },
  });
  await expectRefusals(/^digest$/, { "a longer name": { content: [...content, file(".pawl-webs")], claims: [page] } });
  expect(await upload({ content, claims: [page] })).toMatchObject({ outcome: "accepted" });
  expect(await site.run("verify")).toMatchObject({ outcome: "done" });
  writeTree(site.path("current"), { ".pawl-web/rules": "altered" });
  expect(await site.run("verify")).toMatchObject({ outcome: "unverified" });
});

test("the web root, shared paths and the checked page stay inside", async () => {
  const { outside, expectRefusals } = await arrange();
  await expectRefusals(/^protocol$/, {
    "web root": { fields: { web_root: upFromTree } },
    "shared path": { fields: { shared: ["../../outside/new"] } },
    "absolute shared path": { fields: { shared: [outside] } },
    "shared .pawl-web": { fields: { shared: [".pawl-web/"] } },
    "writable .pawl-web": { fields: { writable: [".pawl-web/1"] } },
    page: { fields: { page: `${upFromRelease}/secret` } },
  });
  await expectRefusals(/^(web-root|(shared|writable)-collision)$/, {
    "writable web root": { content: [page, directory("a")], fields: { writable: ["a"], web_root: "a" } },
    "shared path below a link": { content: [page, symlink("here", ".")], fields: { shared: ["here/data"] } },
    "shared path below another": { fields: { shared: ["data", "data/inner"] } },
    "web root that is shared": { fields: { shared: ["data"], web_root: "data" } },
  });
});

test("an upload under an accepted release's name does not replace it", async () => {
  const { upload } = await arrange();
  for (const command of ["publish", "stage"]) {
    const reply = await upload({ content: [oldPage], fields: { command, pipeline: 1, shared: ["data"] } });
    expect(reply).toMatchObject({ outcome: "already-live" });
  }
});
