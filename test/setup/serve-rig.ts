import { expect } from "vitest";
import { at, useNetwork } from "./rig.ts";

/** As `useNetwork`, with what the tests of --serve share. `rentAnew` gives a test an empty server at example.com. */
export function useServers() {
  const rig = useNetwork();
  rig.rentAnew = async (options) => {
    rig.vps = await rig.network.rent("vps.example.com", options);
    for (const name of ["example.com", "other.example.org"]) rig.network.point(name, rig.vps);
    await rig.laptop("rm -rf .local/state");
    return rig.vps;
  };

  /** Runs setup for /srv/USER at a URL, and expects it to leave nothing. */
  rig.serve = async (user, url, ...flags) => {
    const result = await rig.setup(["--target", at(user), "--url", url, "--stream", user, ...flags]);
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [], blocks: [] });
    return result;
  };

  /** Publishes a tree of text files with the job's key, and expects the check to pass. */
  rig.ship = async (user, url, id, tree, ...flags) => {
    for (const [path, input] of Object.entries(tree))
      await rig.laptop(`install -D -m 644 /dev/stdin 'b-${user}-${id}/${path}'`, { input });
    const args = ["publish", `b-${user}-${id}`, "--target", at(user), "--pipeline-id", id, "--stream", user];
    const result = await rig.asJob(user, [...args, "--url", url, ...flags]);
    await rig.laptop(`rm -r b-${user}-${id}`);
    expect(result, result.stderr).toMatchObject({ outcome: "accepted", check: "live" });
  };

  /** What a visitor gets over IPv4 and IPv6: the status and the body, or "none". */
  rig.answers = (url, options) =>
    Promise.all(
      [4, 6].map((family) =>
        rig.network.visit(url, { family, ...options }).then(
          ({ status, body }) => `${status} ${body.trim().slice(0, 30)}`,
          () => "none",
        ),
      ),
    );

  /** nginx with one other site in place of Debian's own. `settings` are those of its block, and it is loaded. */
  rig.addNeighbour = async (settings, file = "sites-enabled/other") => {
    await rig.vps(
      `apt-get update && apt-get install -y nginx && rm -f /etc/nginx/sites-enabled/default
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=other -keyout /etc/other.key -out /etc/other.crt
      cat > /etc/nginx/${file} && systemctl restart nginx`,
      {
        input: `server { ${settings} ssl_certificate /etc/other.crt; ssl_certificate_key /etc/other.key; return 200 other; }\n`,
      },
    );
  };

  /** The text of nginx's settings and the names of the packages. */
  rig.webState = async () =>
    (
      await rig.vps(
        "dpkg-query --show; cat /etc/nginx/nginx.conf /etc/nginx/{conf.d,sites-enabled}/* 2>/dev/null || true",
      )
    ).stdout;
  return rig;
}
