import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { cannotRunImages } from "../rig/image.ts";
import { scratch } from "../rig/pawl.ts";
import { useNetwork } from "../setup/rig.ts";

const url = "https://example.com";
const target = "deploy@vps.example.com:/srv/site";

// Debian's wp-config.php only looks for another in /etc, and the site has its own.
const packWordPress = `apt-get update >&2
apt-get install --yes --no-install-recommends wordpress wordpress-theme-twentytwentyfive php-fpm >&2
cp -rL /usr/share/wordpress wordpress && rm wordpress/wp-config.php && tar -c wordpress`;

const makeDatabase = `apt-get install --yes --no-install-recommends mariadb-server php-mysql
mariadb -e "CREATE DATABASE blog; GRANT ALL ON blog.* TO blog@localhost IDENTIFIED BY 'of the database'"`;

const settings = `<?php
define('DB_NAME', 'blog');
define('DB_USER', 'blog');
define('DB_PASSWORD', 'of the database');
define('DB_HOST', 'localhost');
define('WP_HTTP_BLOCK_EXTERNAL', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
`;
const shareSettings = `group=$(stat -c %G /srv/site) && install -d -o deploy -g "$group" /srv/site/shared
install -m 640 -o deploy -g "$group" /dev/stdin /srv/site/shared/wp-config.php`;

const form = (fields) => Object.entries(fields).flatMap(([name, value]) => ["--form", `${name}=${value}`]);

describe.skipIf(cannotRunImages || !isWide)("WordPress, after setup --serve php (needs root)", () => {
  const rig = useNetwork();

  async function copyBuildToLaptop() {
    const builder = await rig.network.rent("builder.example.com");
    const { stdout } = await builder(packWordPress, { encoding: "buffer", all: false, maxBuffer: 500e6 });
    await rig.laptop("tar -x", { input: stdout });
  }

  async function setUpServer() {
    const result = await rig.setup(["--target", target, "--url", url, "--serve", "php"]);
    expect(result, result.stderr).toMatchObject({ outcome: "done" });
    await rig.vps(makeDatabase);
    await rig.vps(shareSettings, { input: settings });
  }

  async function runJob(outcome, ...args) {
    const result = await rig.asJob("production", [...args, "--target", target, "--url", url]);
    expect(result, result.stderr).toMatchObject({ outcome, check: "live" });
    expect(result.stderr).not.toMatch(/warning/);
  }

  async function publish(id) {
    await rig.laptop(`echo '<?php echo "build ${id}";' > wordpress/build.php`);
    const shared = ["--shared", "wp-config.php", "--shared", "wp-content/uploads"];
    await runJob("accepted", "publish", "wordpress", "--pipeline-id", id, ...shared);
  }

  test("it installs, takes uploads and has pretty links, in every release", { timeout: 600_000 }, async () => {
    const { visit } = rig.network;
    const dir = scratch();
    const jar = ["--cookie", join(dir, "cookies"), "--cookie-jar", join(dir, "cookies")];
    const asOwner = (path, fields = {}) => visit(url + path, { curl: [...jar, ...form(fields)] });

    /** Sends 20 MB through the media library's form. Gives the file's address and its bytes. */
    async function upload(name) {
      const bytes = Buffer.concat([Buffer.from("%PDF-1.4\n"), randomBytes(20 * 1024 * 1024)]);
      writeFileSync(join(dir, name), bytes);
      const [, _wpnonce] = /name="_wpnonce" value="(\w+)"/.exec((await asOwner("/wp-admin/media-new.php")).body);
      const fields = { action: "upload-attachment", _wpnonce, "async-upload": `@${join(dir, name)}` };
      const { status, body } = await asOwner("/wp-admin/async-upload.php", fields);
      expect(status, body).toBe(200);
      expect(JSON.parse(body), body).toMatchObject({ success: true });
      return { address: JSON.parse(body).data.url, bytes };
    }

    const uploads = [];
    async function expectBlog(id) {
      expect((await visit(`${url}/build.php`)).body).toBe(`build ${id}`);
      const [post] = /https:[^"]+hello-world\/(?=")/.exec((await visit(url)).body);
      expect(post).toMatch(/^https:\/\/example\.com\/\d{4}\/\d\d\/\d\d\/hello-world\/$/);
      expect(await visit(post)).toMatchObject({ status: 200, body: expect.stringContaining("<title>Hello world!") });
      expect((await visit(`${url}/no-such-post/`)).status).toBe(404);

      uploads.push(await upload(`report-${uploads.length}.pdf`));
      for (const { address, bytes } of uploads) {
        expect(bytes.equals((await visit(address)).bytes), address).toBe(true);
      }

      for (const path of ["planted/run.php", "planted/run.php/more", "planted/", "planted/index.php"]) {
        expect((await visit(`${url}/wp-content/uploads/${path}`)).body, path).not.toMatch(/it ran|<\?php/);
      }
      expect((await visit(`${url}/wp-config.php`)).body).not.toContain("of the database");
    }

    await Promise.all([copyBuildToLaptop(), setUpServer()]);
    await publish(1);
    expect((await visit(url)).headers.location).toBe(`${url}/wp-admin/install.php`);
    const [user, password] = ["owner", "a long password"];
    const installed = await asOwner("/wp-admin/install.php?step=2", {
      weblog_title: "Blog",
      user_name: user,
      admin_password: password,
      admin_password2: password,
      admin_email: "owner@example.com",
    });
    expect(installed.body).toContain("WordPress has been installed");
    expect((await asOwner("/wp-login.php", { log: user, pwd: password })).status).toBe(302);
    expect((await asOwner("/wp-admin/options-permalink.php")).body).toContain('value="/%postname%/"');

    const plant = "cd /srv/site/shared/wp-content/uploads && mkdir planted && tee planted/run.php planted/index.php";
    await rig.vps(plant, { input: '<?php echo "it " . "ran";' });
    await expectBlog(1);
    await publish(2);
    await expectBlog(2);
    await runJob("rolled-back", "rollback", "--expect", 2, "--reason", "test");
    await expectBlog(1);
  });
});
