import { existsSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { filesBelow, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const numbered = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

/** Runs a loop in the live release as the deploy user, until the function that it gives is called. */
async function keepBusy(site, start, loop) {
  const running = site.as.deploy(
    `cd -P current; ${start}; touch ${site.root}/started; until [[ -e ${site.root}/stop ]]; do ${loop}; done`,
  );
  await until(() => existsSync(site.path("started")));
  return () => site.as.deploy("touch stop").then(() => running);
}

describe("no write is lost while its release is retired", () => {
  const everything = (site) => Object.values({ ...filesBelow(site.path("releases")), ...site.rescued() }).join("\n");

  test("one that comes between a file's hash and its deletion", async () => {
    const site = await makeLiveSite();
    await site.shipAll(1, 2);
    const write =
      '[ "$1" != xargs ] || [ ! -e index.html ] || [ -e "$0.done" ] || { echo late >>index.html; : >"$0.done"; }';
    writeTree(site.tools, { nice: { executable: `#!/bin/sh\n${write}\nexec "$@"` } });
    await site.as.root(`chmod 777 ${site.tools}`);
    await site.ship(3);
    expect([Object.values(site.rescued()), site.remnants()]).toEqual([["page 1late\n"], []]);
  });

  test("one through a descriptor that was open all along", async () => {
    const site = await makeLiveSite();
    await site.ship(1);
    const stop = await keepBusy(site, "exec 3>>index.html; trap 'echo late >&3' EXIT", "sleep 0.05");
    await site.shipAll(2, 3);
    await stop();
    expect(Object.values(site.rescued())).toEqual(["page 1late\n"]);
  });

  test("none of a worker that goes through its files", async () => {
    const site = await makeLiveSite();
    await site.ship(
      1,
      numbered(3000, (index) => [`data/${index}`, `file ${index}\n`]),
    );
    await site.ship(2);
    const loop = `[[ $PWD -ef . ]] && sleep 0.01 || { ! echo "write-$((++n))." 2>/dev/null >>data/$((n * 7 % 3000)) || echo $n; sleep 0.002; }`;
    const stop = await keepBusy(site, "cd -P ../1-*; n=0", loop);
    await site.ship(3);
    const written = (await stop()).split("\n");
    const kept = new Set(Array.from(everything(site).matchAll(/write-(\d+)\./g), ([, number]) => number));
    expect(written.length).toBeGreaterThan(1);
    expect(written.filter((number) => !kept.has(number))).toEqual([]);
  });
});

describe("a site that keeps making and removing directories", () => {
  const churn = "mkdir -p cache/{1..40}/a/b; rm -r cache/{1..40}";
  const pages = numbered(20, (index) => [`cache/page-${index}`, `page ${index}`]);

  test.for([
    ["is not declared", []],
    ["is writable", ["--writable", "cache"]],
  ])("in a cache that %s fails nothing, and has nothing sent again", async ([, flags]) => {
    const site = await makeLiveSite({ keep: 9 });
    await site.ship(1, pages, ...flags);
    const stop = await keepBusy(site, ":", churn);
    const results = [];
    for (const id of [2, 3, 4]) {
      results.push((await site.run("verify")).outcome);
      results.push((await site.ship(id, pages, ...flags)).transfer.files_changed);
      results.push((await site.rollback(id)).outcome);
    }
    await stop();
    expect(results).toEqual([2, 3, 4].flatMap(() => ["done", 1, "rolled-back"]));
  });
});

test("an edit while the files are being linked reaches no new release", async () => {
  const site = await makeLiveSite();
  await site.ship(1);
  const file = site.path("releases/1-*/conf/app.ini");
  const edit = `for file in ${file}; do [ ! -w $file ] || { echo edited >$file; touch -d @1700000000 $file; }; done`;
  writeTree(site.tools, { cp: { executable: `#!/bin/sh\n${edit}\nexec /usr/bin/cp "$@"` } });
  await site.ship(2);
  expect(site.page("conf/app.ini")).toBe("debug = off");
});

test("a site that rewrites the built files of a writable path during an upload has only those sent again", async () => {
  const site = await makeLiveSite();
  const files = { "cache/page": "as built", "large/one": "same", "large/two": "same too" };
  await site.ship(1, files, "--writable", "cache");
  const rewrite = `[ "$1" != -x ] || echo regenerated >${site.root}/current/cache/page`;
  writeTree(site.tools, { tar: { executable: `#!/bin/sh\n${rewrite}\nexec /usr/bin/tar "$@"` } });
  expect((await site.ship(2, files, "--writable", "cache")).transfer.files_changed).toBe(2);
  expect(site.page("cache/page")).toBe("as built");
});
