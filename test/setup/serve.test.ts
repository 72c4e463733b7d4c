import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { isWide } from "../rig/breadth.ts";
import { cannotRunImages } from "../rig/image.ts";
import { at } from "./rig.ts";
import { useServers } from "./serve-rig.ts";

const both = (answer) => [answer, answer];
const unpublished = both("503 Nothing is published here yet.");

describe.skipIf(cannotRunImages)("setup --serve on a server of its own (needs root)", { timeout: 300_000 }, () => {
  const rig = useServers();
  const url = "https://example.com";
  const flagsFor = (user, address, ...more) => ["--target", at(user), "--url", address, "--stream", user, ...more];

  test("a dry run lists what the first run does, and later runs keep the kind, the web root and the certificate", async () => {
    const vps = await rig.rentAnew();
    const flags = ["--serve", "static", "--web-root", "public/"];
    const empty = await rig.snapshot();
    const dry = await rig.setup(flagsFor("shop", url, ...flags, "--dry-run"));
    expect(await rig.snapshot(), dry.stderr).toBe(empty);
    const first = await rig.serve("shop", url, ...flags);
    expect(first.steps).toEqual(dry.steps);
    expect(first.stderr).toMatch(/packages nginx, certbot, libnginx-mod-http-js, zstd.*accepts the terms/s);
    expect(first.findings).toContainEqual(expect.objectContaining({ subject: "url", status: "ok" }));
    expect(parse(first.include).include[0].inputs.web_root).toBe("public");
    expect(await rig.answers(url)).toEqual(unpublished);
    expect((await vps("nginx -t 2>&1")).stdout).not.toContain("warn");

    const tree = { "public/index.html": "shop", "secret.txt": "secret" };
    await rig.ship("shop", url, 1, tree, "--web-root", "public");
    const before = await rig.snapshot();
    const again = await rig.serve("shop", url);
    expect([again.steps, again.include, await rig.snapshot()]).toEqual([[], first.include, before]);

    // As an earlier pawl would have written it.
    const file = "/etc/nginx/sites-enabled/zz-pawl-*";
    const { serial } = await rig.network.visit(url);
    await vps(`sed -i '/gzip_vary/d; /^# Checksum/d' ${file}; echo "# Checksum: $(cat ${file} | sha256sum | cut -c 1-16)" | tee -a ${file}
      echo 'add_header X-Mine yes always; location /api/ { return 200 api; }' | tee -a /etc/nginx/pawl/*.conf`);
    expect((await rig.serve("shop", url)).steps).toEqual([expect.stringContaining("over HTTPS")]);
    expect(await rig.network.visit(url)).toMatchObject({ body: "shop", serial, headers: { "x-mine": "yes" } });
    expect(await rig.answers(`${url}/api/a-B7xK2mQ9.js`)).toEqual(both("200 api"));

    await vps(`sed -i 's/gzip on/gzip off/' ${file} && nginx -s reload`);
    const edited = await rig.webState();
    const left = await rig.setup(flagsFor("shop", url, "--serve", "static", "--web-root", "."));
    expect(left).toMatchObject({
      outcome: "done",
      steps: [],
      left: [expect.stringContaining("not as setup wrote it")],
    });
    expect([left.blocks[0].text, await rig.webState()]).toEqual([
      expect.stringContaining("/srv/shop/current;"),
      edited,
    ]);
  });

  test("it says when DNS or the authority is not ready, and a second run finishes", async () => {
    const elsewhere = await rig.network.rent("vps2.example.com");
    await elsewhere("apt-get update && apt-get install -y nginx");
    const vps = await rig.rentAnew();
    const flags = flagsFor("shop", url, "--serve", "static");
    rig.network.point("example.com");
    const unknown = await rig.setup(flags);
    expect(unknown, unknown.stderr).toMatchObject({
      outcome: "done",
      left: [expect.stringMatching(/DNS has no address.*second run/s)],
    });
    rig.network.point("example.com", elsewhere);
    expect((await rig.setup(flags)).left).toEqual([expect.stringMatching(/Another server or site answers.*DNS/)]);
    expect((await vps("ls /var/log/letsencrypt", { reject: false })).stdout).toBe("");

    rig.network.point("example.com", vps);
    await vps("sleep 3; touch /etc/nginx/nginx.conf");
    expect((await rig.setup(flags)).left).toEqual([expect.stringContaining("has not loaded the last edits")]);
    await vps("systemctl restart nginx");
    await vps(
      "cp /etc/letsencrypt/cli.ini . && sed -i 's#^server.*#server = https://localhost:1/#' /etc/letsencrypt/cli.ini",
    );
    expect(await rig.setup(flags)).toMatchObject({
      outcome: "failed",
      left: [expect.stringContaining("certbot got no certificate")],
    });
    expect(await rig.answers("http://example.com")).toEqual(unpublished);
    await vps("cp cli.ini /etc/letsencrypt/");
    await rig.serve("shop", url);
    expect(await rig.answers(url)).toEqual(unpublished);
  });

  test.runIf(isWide)("a certificate that nginx would keep from being renewed is got again", async () => {
    const vps = await rig.rentAnew({ suite: "bookworm" });
    await vps(`apt-get update && apt-get install -y certbot
      certbot certonly -n --agree-tos --register-unsafely-without-email --standalone -d example.com`);
    await rig.serve("shop", `${url}:8443/docs`, "--serve", "static");
    await rig.ship("shop", `${url}:8443/docs`, 1, { "index.html": "docs" });
    expect((await rig.network.visit("http://example.com/docs/")).headers.location).toBe(`${url}:8443/docs/`);
    const { serial, httpVersion } = await rig.network.visit(`${url}:8443/docs/`);
    await vps("certbot renew --force-renewal --no-random-sleep-on-renew");
    await expect
      .poll(async () => (await rig.network.visit(`${url}:8443/docs/`)).serial, { timeout: 10_000 })
      .not.toBe(serial);
    expect(httpVersion).toBe("2");
  });

  test("a server with no IPv6 serves a long name", async () => {
    const vps = await rig.rentAnew({ ipv6: false });
    const host = `${"a".repeat(50)}.example.com`;
    rig.network.point(host, vps);
    await rig.serve("shop", `https://${host}`, "--serve", "static");
    await vps("systemctl restart nginx");
    await rig.ship("shop", `https://${host}`, 1, { "index.html": "shop" });
  });

  test.runIf(isWide)("with several targets, the certificate is left to the load balancer", async () => {
    const machines = [await rig.rentAnew(), await rig.network.rent("vps2.example.com")];
    const result = await rig.setup([
      ...flagsFor("shop", url, "--serve", "static"),
      "--target",
      at("shop", "vps2.example.com"),
    ]);
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [expect.stringContaining("load balancer")] });
    for (const machine of machines) {
      rig.network.point("example.com", machine);
      expect(await rig.answers("http://example.com")).toEqual(unpublished);
      expect((await machine("command -v certbot", { reject: false })).stdout).toBe("");
    }
  });

  test("each PHP site runs as its own user, and can read nothing of another's", async () => {
    const vps = await rig.rentAnew();
    const app = `<?php
      @mkdir("../cache/made"); @file_put_contents("../data/note", "secret");
      echo posix_getpwuid(posix_geteuid())["name"], " ", @file_get_contents($_GET["read"] ?? "../data/note"), @file_put_contents($_GET["write"] ?? "/", "x");`;
    const sites = { one: "http://example.com", two: "http://other.example.org" };
    await rig.setup(flagsFor("one", sites.one));
    for (const [user, address] of Object.entries(sites)) {
      await rig.serve(user, address, "--serve", "php", "--web-root", "public");
      await rig.ship(
        user,
        address,
        1,
        { "public/index.php": app },
        "--web-root",
        "public",
        "--shared",
        "data",
        "--writable",
        "cache",
      );
      expect((await rig.network.visit(address)).body).toMatch(new RegExp(`^pawl-${user}-\\w{8} secret$`));
      expect((await rig.serve(user, address)).steps).toEqual([]);
    }
    for (const query of [
      "read=/srv/one/shared/data/note",
      "read=/srv/one/current/public/index.php",
      ...["one/shared/data/new", "two/hooks", "two/current/public/index.php"].map(
        (path) => `read=/&write=/srv/${path}`,
      ),
    ]) {
      expect((await rig.network.visit(`${sites.two}/?${query}`)).body, query).toMatch(/^pawl-two-\w{8} $/);
    }
    expect((await vps("stat -c %a /srv/two/current/cache/made")).stdout).toBe("2775");
  });

  test.runIf(isWide)("a PHP site that is there keeps its group, and its uploads by the printed command", async () => {
    const vps = await rig.rentAnew();
    const address = "http://example.com";
    await rig.setup(flagsFor("old", address));
    await rig.laptop(`mkdir old && echo '<?php echo file_put_contents("media/2026/new", "abc");' > old/index.php`);
    await rig.asJob("old", [
      "publish",
      "old",
      ...flagsFor("old", address),
      "--pipeline-id",
      1,
      "--no-check",
      "--shared",
      "media",
    ]);
    await vps("runuser -u www-data -- mkdir -m 755 /srv/old/shared/media/2026");
    const { left, stderr } = await rig.setup(flagsFor("old", address, "--serve", "php"));
    await vps(/chown .*/.exec(left[0])[0]);
    expect((await rig.network.visit(address)).body, stderr).toBe("3");
  });

  test("previews ask for a password that jobs get, and use a wildcard certificate that certbot has", async () => {
    const vps = await rig.rentAnew();
    const [address, preview] = ["$PAWL_PREVIEW", "mr-1"].map((name) => `https://${name}-review.example.net`);
    for (const name of ["mr-1", "pawl-setup"]) rig.network.point(`${name}-review.example.net`, vps);
    const flags = ["--previews", "--target", at("review"), "--url", address];
    const first = await rig.setup([...flags, "--serve", "static"]);
    const stored = { ...rig.project.find("PAWL_CHECK_AUTH", "review/*") };
    expect(stored, first.stderr).toMatchObject({
      masked: true,
      protected: false,
      value: expect.stringMatching(/^review:.{20}$/),
    });
    expect(first.left).toEqual([expect.stringContaining("-d '*.example.net'")]);
    expect(first.stderr.split(stored.value)).toHaveLength(2);
    for (const machine of [vps, rig.laptop]) {
      expect((await machine(`grep -rlF -e '${stored.value.slice(7)}' /etc /root /srv /var/log || true`)).stdout).toBe(
        "",
      );
    }

    await vps(`mkdir -p /etc/letsencrypt/live/mine && cd /etc/letsencrypt/live/mine
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=any -keyout privkey.pem -out fullchain.pem -addext 'subjectAltName=DNS:*.example.net'`);
    const ca = ["--check-ca", (await vps("cat /etc/letsencrypt/live/mine/fullchain.pem")).stdout];
    const second = await rig.setup([...flags, ...ca]);
    expect(second, second.stderr).toMatchObject({ outcome: "done", left: [] });
    expect(second.findings).toContainEqual({ subject: "url", status: "ok", text: expect.stringContaining("401") });
    expect(second.stderr).not.toContain(stored.value);
    const publish = [
      "publish",
      "dist",
      "--target",
      at("review"),
      "--preview",
      "mr-1",
      "--pipeline-id",
      1,
      "--url",
      address,
    ];
    expect(await rig.asJob("review/*", [...publish, ...ca, "--check-auth", stored.value])).toMatchObject({
      check: "live",
    });
    const statuses = async () =>
      (await rig.answers(preview, { curl: ["--insecure"] })).map((answer) => answer.slice(0, 3));
    expect(await statuses()).toEqual(both("401"));

    for (const [more, status] of [
      [["--public"], "200"],
      [[], "200"],
      [["--serve", "static"], "401"],
    ]) {
      await rig.setup([...flags, ...more]);
      expect(await statuses(), more.join()).toEqual(both(status));
    }
    await rig.setup([...flags, "--check-auth", "team:our-own-password"]);
    expect(rig.project.find("PAWL_CHECK_AUTH", "review/*").value).toBe("team:our-own-password");
    const logIn = (user) => rig.answers(preview, { curl: ["--insecure", "--user", user] });
    expect(await logIn("team:our-own-password")).toEqual(both("200 page"));
    expect(await logIn(stored.value)).not.toContain("200 page");
  });

  test("with no token, a later run keeps the previews' password that was given last", async () => {
    const vps = await rig.rentAnew();
    rig.network.point("mr-1.example.net", vps);
    const flags = [
      "--previews",
      "--target",
      at("review"),
      "--url",
      "http://$PAWL_PREVIEW.example.net",
      "--project",
      "p",
    ];
    for (const more of [["--serve", "static"], ["--check-auth", "team:our-own-password"], []]) {
      expect((await rig.setup([...flags, ...more], "")).left).toContainEqual(
        expect.stringContaining("PAWL_CHECK_AUTH"),
      );
    }
    const { status } = await rig.network.visit("http://mr-1.example.net", {
      curl: ["--user", "team:our-own-password"],
    });
    expect(status).toBe(404);
  });
});
