import { OutcomeError } from "../base/outcome.ts";
import { damagedKey } from "./credentials.ts";
import type { Route } from "./launch.ts";
import type { Host } from "./target.ts";

/** How ssh, or a local bash, ended. */
export interface Exit {
  exitCode: number | undefined;
  stderr: string;
}

// ssh exits with 255 for every failure, so its own words, which are never translated, are all there is to go by.
const badHostKey: RegExp = /Host key verification failed/;
const refusedKey: RegExp = /Permission denied \(|Too many authentication failures/;
const badConfig: RegExp = /bad configuration options|Bad owner or permissions on/;
const chatter: RegExp = /^(Authenticated to |Transferred: |Bytes per second|OpenSSH_|@@@|\s*$)/;

/** Whether trying again could help: the network failed, and neither side refused the other. */
export function isPassing({ exitCode, stderr }: Exit): boolean {
  return exitCode === 255 && ![badHostKey, refusedKey, badConfig].some((words): boolean => words.test(stderr));
}

/** Explains a session that ended before the server script could run. */
export function diagnose(exit: Exit, route: Route, inCi: boolean): OutcomeError {
  const { stderr, exitCode } = exit;
  const fail = (topic: string, message: string): OutcomeError =>
    new OutcomeError("failed", `${message}\nThe site did not change.`, topic);
  if (route.host && exitCode !== undefined && exitCode !== 255) {
    return fail(
      "tools",
      `The login worked, but pawl's script did not start (exit code ${exitCode}).${lastWords(exit)}\nThe server needs bash, and the user a login shell that leaves stdin alone. A restricted key must run pawl's server script.`,
    );
  }
  if (stderr.includes('Load key "key": ')) return damagedKey();
  const isRefusal = refusedKey.test(stderr) || (badHostKey.test(stderr) && !route.knownHosts);
  if (isRefusal && !route.key && inCi) {
    return new OutcomeError("invalid", emptyVariable("PAWL_SSH_KEY") + lastWords(exit), "--ssh-key");
  }
  if (route.host && badHostKey.test(stderr)) {
    const hint = !route.knownHosts && inCi ? `\n${emptyVariable("PAWL_KNOWN_HOSTS")}` : "";
    return fail("--known-hosts", explainHostKey(stderr, route.host) + hint);
  }
  if (refusedKey.test(stderr)) {
    return fail(
      "--ssh-key",
      `The server refused the key.${lastWords(exit)}\nCheck the target's user, and that the key's public half is in that user's ~/.ssh/authorized_keys.`,
    );
  }
  const cure = badConfig.test(stderr)
    ? "Mend that file of ssh's configuration."
    : "Check the target's host and port, and the firewall.";
  return fail("connection", `Could not connect to the server.${lastWords(exit)}\n${cure}`);
}

/** The end of what ssh or the server's tools said, indented on lines of its own. */
export function lastWords({ stderr }: Exit): string {
  const lines = [...new Set(stderr.split(/\r?\n/))].filter((line: string): boolean => !chatter.test(line));
  const shown = lines.length > 6 ? [...lines.slice(0, 3), "…", ...lines.slice(-3)] : lines;
  return shown.map((line: string): string => `\n  | ${line.slice(0, 400)}`).join("");
}

function explainHostKey(stderr: string, host: Host): string {
  const [, changed, unknown] = /Host key for (\S+) has changed|host key is known for (\S+)/.exec(stderr) ?? [];
  const name = changed ?? unknown ?? host.name;
  const [, address = name, port] = /^\[(.+)\]:(\d+)$/.exec(name) ?? [];
  const problem = changed
    ? `The host key of ${name} is not the one in the known hosts. The server was reinstalled, or someone is in the middle.`
    : `The known hosts have no host key for ${name}.`;
  return `${problem}
PAWL_KNOWN_HOSTS (--known-hosts) needs a line like: ${name} ssh-ed25519 AAAA…
Get it on a machine that you trust, and compare it with the server's /etc/ssh/ssh_host_ed25519_key.pub:
  ssh-keyscan ${port ? `-p ${port} ` : ""}${address}`;
}

function emptyVariable(name: string): string {
  return `${name} is empty. A protected variable is empty on a branch or tag that is not protected: protect it, or check the variable's environment scope.`;
}
