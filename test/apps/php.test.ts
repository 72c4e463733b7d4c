import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { needRoot } from "../rig/namespace.ts";
import { scratch } from "../rig/pawl.ts";
import { startPhpFpm } from "../rig/php-fpm.ts";
import { writeTree } from "../rig/tree.ts";
import { makeUserSite, webUid } from "../rig/users.ts";
import { serveBlock, webBlock } from "../rig/web-blocks.ts";
import { blocksOf, makeRepository, saveHook } from "./example.ts";

const [prepare, pipeline, frontController, hook] = blocksOf("PHP");

/** Like a framework, it caches into directories of its own making, and sorts uploads into others. */
const app = (id) => `<?php
$config = require __DIR__ . '/cache/config.php';
$views = __DIR__ . '/cache/views/ab';
is_dir($views) || mkdir($views, 0777, true);
file_put_contents("$views/home.html", 'compiled') || http_response_code(500);
foreach ($_FILES as $file) {
  mkdir(__DIR__ . '/public/uploads/${id}');
  move_uploaded_file($file['tmp_name'], __DIR__ . '/public/uploads/${id}/photo.txt');
}
echo "code ${id}, $config[SHOP], ", parse_ini_file(__DIR__ . '/.env')['SHOP'];`;

const files = {
  "composer.json": "{}",
  "public/index.php": frontController,
  "compile-cache.php": `<?php file_put_contents('cache/config.php', '<?php return ' . var_export(parse_ini_file('.env'), true) . ';');`,
};

function prepareAsPrinted(site) {
  const dir = writeTree(scratch(), { ".env": "SHOP=tea\n" });
  return site.as.root(`cd ${dir}; ${prepare.replaceAll("/srv/site", site.root)}`);
}

test("a PHP app keeps its uploads through ten publishes and a rollback, and its old releases go", async (context) => {
  needRoot(context);
  const site = await makeUserSite({ ssh: true });
  await prepareAsPrinted(site);
  saveHook(site, "before-switch", hook);
  const web = await serveBlock(webBlock("PHP", "nginx"), site, await startPhpFpm());
  const publish = makeRepository(site, pipeline, files);
  const ids = Array.from({ length: 10 }, (_, index) => 101 + index);
  const names = [];
  for (const id of ids) {
    const { release, ...result } = await publish(id, { "app.php": app(id) });
    expect(result, result.stderr).toMatchObject({ outcome: "accepted", check: "live" });
    expect(result.stderr).not.toContain("warning");
    names.push(release);
    const body = new FormData();
    body.set("photo", new File([`photo ${id}`], "photo.txt"));
    expect(await (await fetch(web.url, { method: "POST", body })).text()).toContain(`code ${id}, tea, tea<!--`);
  }
  expect(await site.as.root("stat -c %u current/cache/views/ab shared/public/uploads/110/photo.txt")).toBe(
    `${webUid}\n${webUid}`,
  );

  const back = await site.rollback(110);
  expect(back).toMatchObject({ outcome: "rolled-back", check: "live", message: expect.stringContaining("build-109") });
  expect(await web.get()).toContain("code 109, tea, tea<!--");
  for (const id of ids) expect(await web.get(`/uploads/${id}/photo.txt`)).toBe(`photo ${id}`);
  expect(await site.run("verify")).toMatchObject({ outcome: "done", check: "live" });

  await until(() => readdirSync(site.path("releases")).length === 5);
  expect(site.releases()).toEqual(names.slice(5));
  expect(existsSync(site.path("rescued"))).toBe(false);
  expect(await site.as.root("find . -name home.html | wc -l")).toBe("5");

  const broken = await publish(111, { "compile-cache.php": "<?php exit(1);" });
  expect(broken).toMatchObject({ outcome: "refused", cause: "veto", live: names[8] });
});
