import { afterAll, beforeAll, beforeEach } from "vitest";
import { shellWord } from "../../src/base/text.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { startNetwork } from "../rig/network.ts";

export const decode = (value) => Buffer.from(value, "base64").toString();

/** The target of a test's own user and root. */
export const at = (user, host = "vps.example.com") => `${user}@${host}:/srv/${user}`;

/**
 * A network with one server for the tests of a file, and a new GitLab `project` for each. `setup` runs the command on the
 * laptop, and `asJob` runs another with a scope's variables and none of the laptop's own settings.
 */
export function useNetwork() {
  const rig = {};
  beforeAll(async () => {
    rig.network = await startNetwork();
    rig.laptop = rig.network.laptop;
    rig.vps = await rig.network.rent("vps.example.com");
    rig.network.point("example.com", rig.vps);
    await rig.laptop("mkdir dist && echo page > dist/index.html");
  }, 900_000);
  afterAll(() => rig.network?.stop());
  beforeEach(async () => {
    rig.gitlab = await rig.network.startGitlab();
    rig.project = rig.gitlab.project;
  });

  const commandFor = (args) => ["pawl", ...args].map((word) => shellWord(String(word))).join(" ");
  const setupFor = (flags) => [
    ...["setup", ...(flags.includes("--url") ? [] : ["--url", "http://example.com"])],
    ...["--gitlab", "https://gitlab.example.com/my-group/site", ...flags],
  ];
  const pawl = async (args, env) => {
    const { stdout, stderr, exitCode } = await rig.laptop(commandFor(["--json", ...args]), { env, reject: false });
    return { ...JSON.parse(stdout), stderr, exitCode };
  };
  rig.setup = (flags, token = TOKEN) => pawl(setupFor(flags), { GITLAB_TOKEN: token });
  rig.pawl = pawl;
  rig.asJob = (scope, args) => {
    const names = ["PAWL_SSH_KEY", "PAWL_KNOWN_HOSTS"];
    return pawl(args, Object.fromEntries(names.map((name) => [name, rig.project.find(name, scope).value])));
  };
  rig.publish = (scope, target, id, ...flags) =>
    rig.asJob(scope, ["publish", "dist", "--target", target, "--pipeline-id", id, "--no-check", ...flags]);

  /** Runs setup on a terminal, and types each answer once its question has been asked. Gives all that was shown. */
  rig.converse = async (flags, ...exchanges) => {
    const options = { env: { GITLAB_TOKEN: TOKEN }, terminal: true, reject: false };
    const child = rig.laptop(commandFor(setupFor(flags)), options);
    let unanswered = "";
    child.stdout.on("data", (chunk) => {
      unanswered += chunk;
      if (!exchanges[0]?.[0].test(unanswered)) return;
      unanswered = "";
      child.stdin.write(`${exchanges.shift()[1]}\r`);
    });
    return child;
  };

  /** All that setup may touch on a server, with the times of change. */
  rig.snapshot = async (server = rig.vps) =>
    (await server("find /etc /home /srv /usr/local/lib/pawl -xdev -printf '%p %C@\\n' 2>/dev/null | sort")).stdout;
  return rig;
}
