import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { isWide } from "../rig/breadth.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { cannotRunImages } from "../rig/image.ts";
import { at, decode, useNetwork } from "./rig.ts";

describe.skipIf(cannotRunImages)("setup on a server (needs root)", () => {
  const rig = useNetwork();
  const stat = async (path) => (await rig.vps(`stat -c '%U:%G %a' ${path}`)).stdout;
  const inputsOf = ({ include }) => parse(include).include[0].inputs;

  async function configureSshd(lines) {
    const reload = "service ssh restart";
    await rig.vps(`echo '${lines}' > /etc/ssh/sshd_config.d/test.conf && ${reload}`);
    onTestFinished(() => rig.vps(`rm -f /etc/ssh/sshd_config.d/test.conf && ${reload}`));
  }

  test("a dry run lists what the first run does, and a second run changes only what is out of date", async () => {
    const flags = ["--target", at("shop")];
    const empty = await rig.snapshot();
    const dry = await rig.setup([...flags, "--dry-run"]);
    expect([await rig.snapshot(), rig.project.writes], dry.stderr).toEqual([empty, []]);

    const first = await rig.setup(flags);
    expect(first, first.stderr).toMatchObject({ outcome: "done", left: [], steps: dry.steps });
    expect(first.findings).toContainEqual({
      subject: "key",
      status: "ok",
      text: expect.stringContaining("restricted"),
    });
    expect(first.message).toContain("There is no web server");
    expect(await stat("/srv/shop /usr/local/lib/pawl/srv-shop-???????? /home/shop/.ssh/*")).toBe(
      "shop:www-data 755\nroot:root 755\nshop:shop 600",
    );
    const stored = { masked: true, protected: true, environment_scope: "production" };
    expect(rig.project).toMatchObject({ variables: [stored, stored], forwardOnly: false });
    expect(decode(rig.project.variables[1].value)).toBe(`vps.example.com ${rig.vps.hostKey}\n`);
    const secrets = `-e glpat- -e '${decode(rig.project.variables[0].value).split("\n")[3]}' -e '${rig.project.variables[0].value}'`;
    for (const machine of [rig.vps, rig.laptop]) {
      expect((await machine(`grep -rlF ${secrets} /etc /home /root /srv /tmp /var/log || true`)).stdout).toBe("");
    }

    const [before, writes] = [await rig.snapshot(), [...rig.project.writes]];
    expect(await rig.setup(flags)).toMatchObject({ outcome: "done", steps: [], left: [] });
    expect([await rig.snapshot(), rig.project.writes]).toEqual([before, writes]);

    await rig.vps("sed -i 's/^readonly wire_protocol=.*/readonly protocol=1/' /usr/local/lib/pawl/srv-shop-*");
    const update = await rig.setup(flags);
    expect(update.steps).toEqual([expect.stringContaining("Update this root's script")]);
    expect(update.stderr).toMatch(/protocol 1.*existing pipelines, production:publish, production:undo.*\n.*Update/);
    expect(await rig.publish("production", at("shop"), 1)).toMatchObject({ outcome: "accepted" });
  });

  test.runIf(isWide)("it can be killed before each of its steps, and ends with one key that works", async () => {
    const { stdout } = await rig.laptop(
      `mkfifo said && for run in {1..20}; do
        pawl setup --target ${at("halt")} --url http://example.com --gitlab https://gitlab.example.com/my-group/site 2>said >/dev/null &
        grep -m 2 -E '^[a-zA-Z. ]+: ' said | tee last && kill -KILL $! || true
        if grep -q '^done: Setup' last; then break; fi
      done`,
      { env: { GITLAB_TOKEN: TOKEN } },
    );
    expect(stdout).toMatch(/Make the user.*Initialise.*Add the key.*Store PAWL_KNOWN_HOSTS.*^done: Setup/ms);
    expect((await rig.vps("wc -l < /home/halt/.ssh/authorized_keys")).stdout).toBe("1");
    expect(await rig.publish("production", at("halt"), 1)).toMatchObject({ outcome: "accepted" });
  });

  test("it adopts a Capistrano site, and keeps its user's keys and files", async () => {
    const theirs = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGRvIG5vdCB0b3VjaCB0aGlzIGtleSBvZiB0aGVpcnMh laptop";
    await rig.vps(`useradd -m -s /bin/bash cap && install -d -o cap -g cap -m 775 /srv/cap && runuser -l cap -c '
      mkdir .ssh && printf "${theirs}" > .ssh/authorized_keys && cd /srv/cap
      mkdir -p repo shared releases/20240101120000 && echo old > releases/20240101120000/index.html
      ln -s /srv/cap/releases/20240101120000 current && echo deployed > revisions.log'`);
    rig.project.pipelines.push({ id: 70 }, { id: 90 }, { id: 80 });
    const result = await rig.setup(["--target", at("cap")]);
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [] });
    expect((await rig.vps("cat /home/cap/.ssh/authorized_keys")).stdout.split("\n")).toEqual([
      theirs,
      expect.stringMatching(/^restrict,command=/),
    ]);
    expect(await stat("/srv/cap /srv/cap/shared")).toMatch(/^cap:www-data 755\ncap:cap /);
    expect(await rig.publish("production", at("cap"), 80)).toMatchObject({ outcome: "stale-rejected" });
    expect(await rig.publish("production", at("cap"), 91)).toMatchObject({ outcome: "accepted" });
    await rig.asJob("production", [
      "rollback",
      "--target",
      at("cap"),
      "--expect",
      91,
      "--reason",
      "test",
      "--no-check",
    ]);
    expect((await rig.vps("cat /srv/cap/current/index.html")).stdout).toBe("old");
  });

  test("it adopts a directory outside the root, and users' text stays text", async () => {
    const root = "/srv/it's odd#1; touch x %41 é";
    await rig.vps("mkdir -p /var/old && echo old > /var/old/index.html");
    const flags = [
      "--target",
      `odd@vps.example.com:${root}`,
      "--url",
      "http://me:secret@example.com/a$b",
      "--stream",
      "no",
    ];
    const result = await rig.setup([...flags, "--adopt", "/var/old", "--generation", 5]);
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [] });
    const inputs = { target: `odd@vps.example.com:${root}`, url: "http://example.com/a$$b", environment: "no" };
    expect(parse(result.include, { version: "1.1" }).include[0].inputs).toEqual(inputs);
    expect(JSON.stringify(result)).not.toContain("secret");
    expect(await rig.publish("no", inputs.target, 5, "--stream", "no")).toMatchObject({
      outcome: "stale-rejected",
      live: expect.stringMatching(/^adopted/),
    });
    expect(await rig.setup(flags)).toMatchObject({ outcome: "done", steps: [] });
  });

  test("it works through sudo, and asks for the password without showing it", async () => {
    await rig.vps(`for user in free asks; do useradd -m -G sudo $user && cp -r .ssh /home/$user/ && chown -R $user /home/$user; done
      echo 'asks:pass word' | chpasswd && echo 'free ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/free`);
    const free = await rig.setup(["--target", at("one"), "--admin", "free", "--stream", "one"]);
    expect(free, free.stderr).toMatchObject({ outcome: "done" });

    const flags = ["--target", at("two"), "--admin", "asks"];
    expect(await rig.setup(flags)).toMatchObject({
      outcome: "failed",
      message: expect.stringContaining("no terminal"),
    });
    const { exitCode, all } = await rig.converse(flags, [/password for asks/, "pass word"]);
    expect(exitCode, all).toBe(0);
    expect(all).not.toContain("pass word");

    await rig.vps("ln -s /usr/bin/sudo-rs /usr/local/bin/sudo");
    const again = await rig.converse(flags, [/password for asks/, "pass word"]);
    expect(again.all).toContain("all is up to date");
    const logged = await rig.converse([...flags, "--log-format", "json"], [/password for asks/, "pass word"]);
    expect(JSON.parse(logged.all.split("\n")[0])).toMatchObject({ event: "question" });
    expect(logged.all).not.toContain("pass word");
    expect(logged.exitCode, logged.all).toBe(0);
    expect(await rig.publish("production", at("two"), 1)).toMatchObject({ outcome: "accepted" });
  });

  test("it names the settings of sshd that keep the user out, before GitLab is changed, and then goes on", async () => {
    await rig.vps("useradd -m -s /bin/bash locked");
    await configureSshd("AllowUsers root\nUsePAM no");
    const stopped = await rig.setup(["--target", at("locked")]);
    expect(stopped.outcome).toBe("failed");
    expect(stopped.message).toMatch(/AllowUsers leaves out locked.*\n.*UsePAM no.*usermod --password/);
    expect(rig.project.writes).toEqual([]);

    await rig.vps(/usermod .*/.exec(stopped.message)[0]);
    await configureSshd("AllowUsers root locked new\nUsePAM no");
    expect(await rig.setup(["--target", at("locked")])).toMatchObject({ outcome: "done" });
    expect((await rig.vps("wc -l < /home/locked/.ssh/authorized_keys")).stdout).toBe("1");
    expect(await rig.setup(["--target", "new@vps.example.com:~/site", "--stream", "new"])).toMatchObject({
      outcome: "done",
    });
    await rig.vps("runuser -u www-data -- ls /home/new/site/releases");
  });

  test("it resolves an alias with a port and a jump host, as a job needs them", async () => {
    const jump = await rig.network.rent("vps2.example.com");
    await rig.vps("/usr/sbin/sshd -o Port=2222 -o PidFile=none");
    await jump("useradd -m hop && cp -r .ssh /home/hop/ && chown -R hop /home/hop");
    await rig.laptop(`printf '%s\\n' 'Host web' 'HostName vps.example.com' 'Port 2222' 'ProxyJump gate' 'HostKeyAlias vps.example.com' \\
      'Host gate' 'HostName vps2.example.com' 'User hop' 'Host *' 'IdentityFile ~/.ssh/id_ed25519' > .ssh/config
      ssh-keygen -q -H 2>/dev/null`);
    onTestFinished(() => rig.laptop("rm -f .ssh/config"));
    const flags = ["--target", "far@web:/srv/far"];
    const stopped = await rig.setup(flags);
    expect([stopped.outcome, rig.project.writes], stopped.stderr).toEqual(["failed", []]);
    await jump("cat >> /home/hop/.ssh/authorized_keys", { input: /^restrict.*\n/m.exec(stopped.message)[0] });

    const result = await rig.setup(flags);
    expect(result, result.stderr).toMatchObject({ outcome: "done" });
    const inputs = inputsOf(result);
    expect(inputs).toMatchObject({ target: "ssh://far@vps.example.com:2222/srv/far", jump: "hop@vps2.example.com" });
    await rig.laptop("rm .ssh/config");
    expect(await rig.publish("production", inputs.target, 1, "--jump", inputs.jump)).toMatchObject({
      outcome: "accepted",
    });
  });

  test("it follows no link that another user made, and takes no directory from its owner", async () => {
    await rig.vps(`mkdir -p /var/empty /var/www /var/html /mnt/disk && touch /var/html/index.html && chown www-data /var/www
      runuser -u www-data -- ln -s /var/empty /var/www/site && ln -s ../mnt/disk /srv/disk
      useradd -m -s /bin/bash sly && runuser -l sly -c 'ln -s /var/empty site && mkdir .ssh && ln -s /etc/shadow .ssh/authorized_keys'`);
    const before = await rig.snapshot();
    for (const [target, outcome, words] of [
      ["plain@vps.example.com:/var/www/site/below", "refused", '"/var/www/site" is a link'],
      ["plain@vps.example.com:/var/html", "refused", "--adopt"],
      ["www-data@vps.example.com:/srv/www", "refused", "nologin"],
      ["sly@vps.example.com:/srv/sly", "failed", "Permission denied"],
      ["plain@vps.example.com:/srv/$host", "invalid", "cannot stand"],
    ]) {
      expect(await rig.setup(["--target", target]), target).toMatchObject({
        outcome,
        message: expect.stringContaining(words),
      });
    }
    expect([await rig.snapshot(), await stat("/var/empty")]).toEqual([before, "root:root 755"]);

    expect(await rig.setup(["--target", "plain@vps.example.com:/srv/disk/site"])).toMatchObject({ outcome: "done" });
    expect(await stat("/mnt/disk/site")).toBe("plain:www-data 755");
    const open = await rig.setup(["--target", "plain@vps.example.com:/var/www/new", "--stream", "open"]);
    expect(open).toMatchObject({ outcome: "done", message: expect.stringContaining('can change "/var/www"') });
  });

  test("it gives nothing away if the new directory is swapped for a link", async () => {
    const swapping =
      '#!/bin/sh\nif [ "$2" = swapped ]; then ln -s /var/bait swapped; else exec /usr/bin/mkdir "$@"; fi\n';
    await rig.vps("mkdir /var/bait && install /dev/stdin /usr/local/bin/mkdir", { input: swapping });
    onTestFinished(() => rig.vps("rm /usr/local/bin/mkdir"));
    const result = await rig.setup(["--target", at("swapped")]);
    expect(result).toMatchObject({ outcome: "failed", message: expect.stringContaining("has become a link") });
    expect(await stat("/var/bait")).toBe("root:root 755");
  });
});
