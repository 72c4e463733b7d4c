import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { previewUrl } from "../../src/base/previews.ts";
import { readSettings } from "../../src/cli/settings.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite } from "../rig/pawl.ts";
import { makePreviews } from "../rig/previews.ts";
import { installScript, rawRequest, sendRaw } from "../rig/raw-client.ts";
import { ask } from "../rig/script.ts";
import { relink } from "../rig/trap.ts";
import { readTree, writeTree } from "../rig/tree.ts";
import { makeUserSite } from "../rig/users.ts";

const badNames = ["MR-1", "a.b", "a_b", "..", "../site", "a/b", "-a", "a-", "é", "a\nb", "a".repeat(64), ""];

test("a name is a DNS label, to the command and to the script of a restricted key", async () => {
  const root = await makePreviews();
  const installed = await installScript();
  const before = readTree(root.root);
  for (const name of badNames) {
    expect(() => readSettings(["preview"], { preview: [name] }, undefined, {}), name).toThrow(/1 to 63/);
    const { replies } = await sendRaw(
      installed,
      root.root,
      rawRequest({ command: "remove", preview: name, pipeline: 1 }),
    );
    expect(replies, name).toMatchObject([{ outcome: "failed", cause: "protocol" }]);
  }
  expect(await root.preview("MR-1").publish(1, {})).toMatchObject({ outcome: "invalid" });
  expect(readTree(root.root)).toEqual(before);
  for (const preview of ["0", "a".repeat(63), "current", "releases"]) {
    const { replies } = await sendRaw(installed, root.root, rawRequest({ command: "remove", preview, pipeline: 1 }));
    expect(replies, preview).toMatchObject([{ outcome: "done", restricted: true, generation: 1 }]);
  }
});

test("a URL needs a place for the name", () => {
  for (const place of ["$PAWL_PREVIEW", `\${PAWL_PREVIEW}`]) {
    expect(previewUrl(`https://${place}.example.com/a`, "mr-1")).toBe("https://mr-1.example.com/a");
  }
  expect(previewUrl("http://127.0.0.1:8080", "mr-1")).toBe("http://127.0.0.1:8080");
  for (const url of ["https://.example.com", "https://example.com", "https://$PAWL_PREVIEWS.example.com"]) {
    expect(() => previewUrl(url, "mr-1"), url).toThrow(/no place for the preview's name/);
  }
});

test("a root holds a site or previews, and is refused as the other kind", async () => {
  const [site, root] = await Promise.all([makeSite(), makePreviews()]);
  const contents = () => [site, root].map(({ path }) => ({ ...readTree(path()), "journal.jsonl": "any" }));
  const before = contents();
  expect(await site.publish(1, undefined, "--preview", "mr-1")).toMatchObject({ exitCode: 81, cause: "holds-site" });
  expect(await site.run("remove", "--preview", "mr-1")).toMatchObject({ exitCode: 81, cause: "holds-site" });
  expect(await site.run("init", "--previews")).toMatchObject({ exitCode: 81, cause: "holds-site" });
  expect(await root.publish(1)).toMatchObject({ exitCode: 81, cause: "holds-previews" });
  const commands = ["init", "stage", "rollback", "reset", "freeze", "remove"];
  const replies = await ask(root, ...commands.map((command) => ({ command })));
  expect(replies.map(({ cause }) => cause)).toEqual(commands.map(() => "holds-previews"));
  expect(contents()).toEqual(before);
  expect([site, root].map(({ path }) => readFileSync(path(".pawl/format"), "utf8"))).toEqual(["3\n", "3\n"]);
});

test("previews wait for their root's init, and start at its generation", async () => {
  const root = await makeSite({ init: false });
  const publish = (id) => root.publish(id, undefined, "--preview", "mr-1");
  expect(await publish(5)).toMatchObject({ outcome: "blocked", message: expect.stringContaining("init --previews") });
  expect(existsSync(root.root)).toBe(false);
  await root.run("init", "--previews", "--project", "test", "--generation", 5);
  expect(await publish(5)).toMatchObject({ outcome: "stale-rejected" });
  expect(await publish(6)).toMatchObject({ outcome: "accepted" });
});

test("a removal follows no link, crosses no mount, and opens what is its own", async (context) => {
  needRoot(context);
  const root = await makePreviews(makeUserSite, { mounts: true });
  const [preview, mounted] = ["mr-1", "mr-2"].map(root.preview);
  const outside = join(root.dir, "outside");
  const precious = { "releases/1-00000000/file": "precious", "index.html": "precious", lease: "1\n" };
  writeTree(outside, precious);
  await root.as.root(`chown -R --reference=. ${outside}`);
  await preview.publish(1, { "index.html": "page", "closed/file": "file" });
  await mounted.publish(1, { "index.html": "page", data: {} });
  await root.mounts.bind(outside, join(root.root, "previews/mr-2/current/data"));
  for (const path of ["current/out", "releases/out", "../linked"]) symlinkSync(outside, preview.path(path));
  await root.as.deploy("chmod 0 previews/mr-1/current/closed");
  relink(preview, outside);

  expect(await preview.remove()).toMatchObject({ outcome: "done" });
  expect([preview.page(), preview.holdings()]).toEqual([undefined, []]);
  expect(await mounted.remove()).toMatchObject({ outcome: "done", stderr: expect.stringContaining("mounted") });
  expect(mounted.page()).toBeUndefined();
  expect(await root.preview("linked").remove(1)).toMatchObject({ outcome: "refused", cause: "preview-link" });
  mkdirSync(root.path("previews/inner"));
  symlinkSync(join(outside, "releases"), root.path("previews/inner/releases"));
  expect(await root.preview("inner").remove(1)).toMatchObject({ outcome: "refused", cause: "preview-link" });
  await preview.publish(2);
  expect(readTree(outside)).toEqual(precious);

  await root.as.root("umount previews/mr-2/releases/*/data");
  await preview.publish(3);
  expect(mounted.holdings()).toEqual([]);
});

test("a removal works on a disk that previews have filled", async (context) => {
  needRoot(context);
  const root = await makePreviews(makeUserSite, { disk: { megabytes: 16 } });
  const preview = root.preview("mr-1");
  await preview.publish(1);
  await root.as.deploy("cat /dev/zero >previews/mr-1/current/log || true; sync -f .");
  await root.as.deploy("for n in {1..99}; do head -c 1024 /dev/zero >previews/mr-1/current/$n || break; done 2>&-");
  expect(await preview.remove(2)).toMatchObject({ outcome: "done", generation: 2 });
  expect(preview.holdings()).toEqual([]);
  expect(await preview.publish(3)).toMatchObject({ outcome: "accepted" });
});
