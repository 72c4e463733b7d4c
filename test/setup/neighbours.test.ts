import { describe, expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { cannotRunImages } from "../rig/image.ts";
import { at } from "./rig.ts";
import { useServers } from "./serve-rig.ts";

const other = ["200 other", "200 other"];
const named = "server_name other.example.org;";
const plain = `listen 80; listen [::]:80; ${named}`;
const everywhere = `${plain} listen 443 ssl; listen [::]:443 ssl;`;
const insecure = { curl: ["--insecure"] };

describe.skipIf(cannotRunImages)("setup --serve beside other sites (needs root)", { timeout: 400_000 }, () => {
  const rig = useServers();
  const url = "https://example.com";
  const flags = ["--target", at("shop"), "--url", url, "--stream", "shop", "--serve", "static"];
  const neighbour = async () => [
    await rig.answers("http://other.example.org"),
    await rig.answers("https://other.example.org", insecure),
  ];

  test("a site on HTTP alone loses no visitor to the new one, on either port", async () => {
    const vps = await rig.rentAnew();
    await rig.addNeighbour(plain);
    rig.network.point("unnamed.example.org", vps);
    await rig.serve("shop", url, "--serve", "static");
    await rig.ship("shop", url, 1, { "index.html": "shop" });
    expect(await neighbour()).toEqual([other, ["none", "none"]]);
    expect(await rig.answers("http://unnamed.example.org")).toEqual(other);

    rig.network.point("a.example.com", vps);
    await rig.serve("a", "https://a.example.com", "--serve", "static");
    expect([await neighbour(), await rig.answers(url)]).toEqual([
      [other, ["none", "none"]],
      ["200 shop", "200 shop"],
    ]);
    const below = await rig.setup([
      "--target",
      at("docs"),
      "--url",
      `${url}/docs`,
      "--stream",
      "docs",
      "--serve",
      "static",
    ]);
    expect(below, below.stderr).toMatchObject({ outcome: "refused", blocks: [] });
    await vps("tee -a /etc/nginx/pawl/*.conf && systemctl restart nginx", {
      input: /location .*/.exec(below.left[0])[0],
    });
    await rig.ship("docs", `${url}/docs`, 1, { "index.html": "docs" });
    const twice = await rig.setup(["--target", at("b"), "--url", url, "--stream", "b", "--serve", "static"]);
    expect(twice.left).toEqual([expect.stringMatching(/zz-pawl-srv-shop.* has this site's name/)]);
  });

  test("IPv6 stays closed while a neighbour's visitors need it to, and a neighbour's own address is joined", async () => {
    const vps = await rig.rentAnew();
    await rig.addNeighbour(`listen ${vps.ipv4}:80; ${named}`);
    // Unlike Let's Encrypt, Pebble does not come back over IPv4.
    rig.network.point("example.com", vps, { ipv6: false });
    const result = await rig.setup(flags);
    expect(result, result.stderr).toMatchObject({
      outcome: "done",
      left: [expect.stringMatching(/IPv4 only.*sites-enabled\/other/)],
    });
    expect(await rig.answers("http://other.example.org")).toEqual(["200 other", "none"]);
    await rig.ship("shop", url, 1, { "index.html": "shop" });

    rig.network.point("other.example.org", vps, { ipv6: false });
    rig.network.point("example.com", vps);
    await rig.serve("shop", url);
    expect(await rig.answers("http://example.com")).toEqual([
      expect.stringMatching(/^301/),
      expect.stringMatching(/^301/),
    ]);
  });

  test("a change that takes another site's answers, or that nginx rejects, is put back", async () => {
    const vps = await rig.rentAnew();
    await rig.addNeighbour("listen 80; listen [::]:80; listen 443 ssl; listen [::]:443 ssl;", "sites-enabled/zzz");
    await vps("apt-get install -y certbot libnginx-mod-http-js zstd");
    const before = await rig.webState();
    const taken = await rig.setup(flags);
    expect(taken, taken.stderr).toMatchObject({
      outcome: "refused",
      message: expect.stringMatching(
        /no block has, by http at \*:80: status 200 before, and no answer after.*default_server/s,
      ),
    });
    expect([await rig.webState(), await neighbour()]).toEqual([before, [other, other]]);

    await vps(
      "sed -i 's/\\(80\\|ssl\\);/\\1 default_server;/g' /etc/nginx/sites-enabled/zzz && systemctl restart nginx",
    );
    await vps("echo 'nonsense;' | tee -a /etc/nginx/pawl/*.conf");
    const mended = await rig.webState();
    expect(await rig.setup(flags)).toMatchObject({
      outcome: "refused",
      message: expect.stringContaining('unknown directive "nonsense"'),
    });
    expect(await rig.webState()).toBe(mended);
    await vps("rm /etc/nginx/pawl/*.conf");
    await rig.serve("shop", url, "--serve", "static");
    expect(await neighbour()).toEqual([other, other]);
  });

  test("it changes nothing in an nginx that is broken, has edits waiting, or has the site's name", async () => {
    const vps = await rig.rentAnew();
    await rig.addNeighbour(everywhere);
    const file = "/etc/nginx/sites-enabled/other";
    for (const [edit, outcome, words] of [
      [`echo 'broken' > /etc/nginx/conf.d/a.conf`, "refused", /cannot read its settings.*conf.d\/a.conf/s],
      [
        `rm /etc/nginx/conf.d/a.conf; sleep 3; sed -i 's/200 other/500/' ${file}`,
        "refused",
        /has not loaded.*enabled\/other/,
      ],
      [
        `echo 'server_name "WWW.example.com" EXAMPLE.com; # }' > /etc/nginx/snippets/names
        sed -i 's#return 500#include snippets/name*; return 200 other#' ${file}; systemctl restart nginx`,
        "done",
        /enabled\/other" has this site's name/,
      ],
    ]) {
      await vps(edit);
      const before = await rig.webState();
      const result = await rig.setup(flags);
      expect(result, result.stderr).toMatchObject({ outcome, left: [expect.stringMatching(words)] });
      expect([await rig.webState(), await neighbour(), result.blocks.length]).toEqual([
        before,
        [other, other],
        outcome === "done" ? 1 : 0,
      ]);
    }
  });

  test("Apache or Caddy on the port keeps it, and the block is printed", async () => {
    const vps = await rig.rentAnew();
    const php = ["--target", at("shop"), "--url", "http://example.com", "--stream", "shop", "--serve", "php"];
    await vps("apt-get update && apt-get install -y apache2 && echo other > /var/www/html/index.html");
    const before = await rig.webState();
    const apache = await rig.setup([...php, "--web-root", "public"]);
    expect(apache, apache.stderr).toMatchObject({
      outcome: "done",
      left: [expect.stringContaining('"apache2" has port 80')],
    });
    expect(apache.message).toContain('DocumentRoot "/srv/shop/current/public"');
    expect([apache.blocks[0].text, await rig.webState()]).toEqual([expect.stringContaining("fastcgi_pass"), before]);

    await vps("systemctl disable --now apache2 && apt-get install -y caddy");
    const caddy = await rig.setup([...php.slice(0, -1), "static"]);
    expect(caddy.blocks).toMatchObject([{ server: "caddy" }]);
    await vps("cat > /etc/caddy/Caddyfile && systemctl reload caddy", { input: caddy.blocks[0].text });
    await rig.ship("shop", "http://example.com", 1, { "index.html": "shop" });

    await rig.serve("shop", "http://example.com:8080", "--serve", "static");
    expect(await rig.answers("http://example.com:8080")).toEqual(await rig.answers("http://example.com"));
  });

  test.runIf(isWide)(
    "killed at each step, on the laptop or on the server, it takes no site down and can go on",
    async () => {
      const vps = await rig.rentAnew();
      await rig.addNeighbour(everywhere);
      const command = `pawl setup ${flags.with(-1, "php").join(" ")} --gitlab https://gitlab.example.com/my-group/site`;
      const expectWell = async (when) => {
        await vps("flock /run/pawl-setup.lock nginx -t");
        expect(await neighbour(), when).toEqual([other, other]);
      };

      // Each run takes one step and is killed at the next, in its midst if it is a long one.
      const said = [];
      while (!/^done/m.test(said.at(-1)) && said.length < 40) {
        const { stdout } = await rig.laptop(
          `: > said; ${command} 2>said >/dev/null &
          until (($(grep -cE '^[a-zA-Z. ]+: ' said) >= 2)) || grep -qE '^(done|failed|refused):' said; do sleep 0.005; done
          if tail -n 1 said | grep -qE 'packages|Serve|Get a cert|pool'; then sleep 0.3; fi
          kill -KILL $! || true; wait; cat said; rm said`,
          { env: { GITLAB_TOKEN: TOKEN } },
        );
        said.push(stdout);
        await expectWell(stdout);
      }
      expect(said.join("\n")).toMatch(/Install the packages.*over HTTP .*Get a certificate.*^done/ms);
      await rig.ship("shop", url, 1, { "index.php": "shop", "copy/index.php": "shop" });

      // The script on the server is killed as it runs its Nth program that tests, moves, reloads or removes.
      const trap = `#!/bin/bash
      if ! flock -n /run/pawl-setup.lock true; then
        echo >> /run/count
        if (($(wc -l < /run/count) == $(< /run/fatal))); then kill -KILL 0; fi
      fi
      exec "/usr/bin/\${0##*/}" "$@"`;
      await vps("cd /usr/local/bin; install /dev/stdin mv; for name in rm systemctl xargs; do cp mv $name; done", {
        input: trap,
      });
      let kills = 0;
      for (let outcome = "failed"; outcome === "failed"; kills++) {
        await vps(`: > /run/count; echo ${kills + 1} > /run/fatal`);
        ({ outcome } = await rig.setup([...flags.slice(0, -2), "--web-root", "copy"]));
        await expectWell(`kill ${kills}`);
        await vps("echo 0 > /run/fatal");
        await rig.serve("shop", url, "--web-root", ".");
        expect(await rig.answers(url)).toEqual(["200 shop", "200 shop"]);
      }
      expect(kills).toBeGreaterThan(8);
    },
  );
});
