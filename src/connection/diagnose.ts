import { OutcomeError, type Subject } from "../base/outcome.ts";
import { damagedKey } from "./credentials.ts";
import type { Route } from "./launch.ts";
import type { Host } from "./target.ts";

export const installTools: string = "Install bash, coreutils, findutils, grep, tar, gzip and flock there.";
export const alpinePackages: string = "On Alpine: apk add bash coreutils findutils grep tar gzip flock zstd";

/** How ssh, or a local bash, ended. */
export interface Exit {
  exitCode: number | undefined;
  stderr: string;
}

// ssh exits with 255 for every failure, so its own words, which are never translated, are all there is to go by.
const badHostKey: RegExp = /Host key verification failed/;
const refusedKey: RegExp = /Permission denied \(|Too many authentication failures/;
const badConfig: RegExp = /bad configuration options|Bad owner or permissions on/;
const noCommonAlgorithm: RegExp = /no matching (.+?) found\. Their offer: (\S*)/;
// Behind a jump host, ssh says the same of "UNKNOWN" for any failure of the jump.
const closedAtOnce: RegExp = /kex_exchange_identification: .*\s+Connection (closed|reset) by (?!UNKNOWN)/;
const windowsShell: RegExp = /is not recognized as|CommandNotFoundException|Windows Subsystem for Linux/;
const chatter: RegExp = /^(Authenticated to |Transferred: |Bytes per second|OpenSSH_|@@@|\s*$)/;
// From 10.1, ssh warns of every older server. That ends no connection.
const quantumWarning: RegExp = /^\*\* .*(post-quantum|store now, decrypt later|openssh\.com\/pq)/;

const certificateHint: string =
  " Its certificate was refused too: ssh-keygen -L shows whom that names, and when it expires.";

/** Whether trying again could help: the network failed, and neither side refused the other. */
export function isPassing({ exitCode, stderr }: Exit): boolean {
  return (
    exitCode === 255 &&
    ![badHostKey, refusedKey, badConfig, noCommonAlgorithm].some((words): boolean => words.test(stderr))
  );
}

/** Explains a session that ended before the server script could run. */
export function diagnose(exit: Exit, route: Route, inCi: boolean, subject: Subject = "The site"): OutcomeError {
  const { stderr, exitCode } = exit;
  const fail = (topic: string, message: string): OutcomeError =>
    new OutcomeError("failed", `${message}\n${subject} did not change.`, topic);
  // These two unpack the script, so it cannot be the one to miss them.
  const [, unpacker] = /\b(base64|gzip): command not found/.exec(stderr) ?? [];
  if (unpacker) return fail("tools", `The server has no ${unpacker}.\n${installTools}`);
  if (route.host && exitCode !== undefined && exitCode !== 255) {
    if (windowsShell.test(stderr)) {
      return fail(
        "tools",
        `The login worked, but the server runs Windows.${lastWords(exit)}\npawl needs a Linux server.`,
      );
    }
    return fail(
      "tools",
      `The login worked, but pawl's script did not start (exit code ${exitCode}).${lastWords(exit)}\nThe server needs bash, and the user a login shell that leaves stdin alone. A restricted key must run pawl's server script.${exitCode === 127 ? `\n${alpinePackages}` : ""}`,
    );
  }
  if (stderr.includes('Load key "key": ')) return damagedKey();
  const [, revoked] = /host key for (\S+) (?:is marked as|was) revoked/.exec(stderr) ?? [];
  if (revoked) {
    return fail(
      "--known-hosts",
      `The host key of ${revoked} is marked @revoked in the known hosts, so it may have been stolen.\nHave the server's owner make a new one, and add that to PAWL_KNOWN_HOSTS (--known-hosts). Leave the @revoked line there.`,
    );
  }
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
      `The server refused the key.${lastWords(exit)}\nCheck the target's user, and that the key's public half is in that user's ~/.ssh/authorized_keys.${route.certificate ? certificateHint : ""}`,
    );
  }
  return fail("connection", `Could not connect to the server.${lastWords(exit)}\n${connectionCure(stderr)}`);
}

function connectionCure(stderr: string): string {
  if (badConfig.test(stderr)) return "Mend that file of ssh's configuration.";
  const [, kind, offer] = noCommonAlgorithm.exec(stderr) ?? [];
  if (kind === "host key type") {
    return `The server's host key is only offered as ${offer}, which this ssh no longer trusts. Give the server an Ed25519 one (ssh-keygen -A, and its HostKey and HostKeyAlgorithms settings), or update its sshd. Then add that key to the known hosts.`;
  }
  if (kind) return `The server offers no ${kind} that this ssh accepts. Update its sshd, or mend its settings.`;
  if (closedAtOnce.test(stderr)) {
    return "The server took the connection, and closed it before any login. After refused logins from one address, OpenSSH 9.8 and later do that for up to 10 minutes (PerSourcePenalties): mend what was refused, and wait. Too many logins at once (MaxStartups) look the same; sshd's log says which.";
  }
  return "Check the target's host and port, and the firewall.";
}

/** The end of what ssh or the server's tools said, indented on lines of its own. */
export function lastWords({ stderr }: Exit): string {
  const lines = [...new Set(stderr.split(/\r?\n/))].filter(
    (line: string): boolean => !chatter.test(line) && !quantumWarning.test(line),
  );
  const shown = lines.length > 6 ? [...lines.slice(0, 3), "…", ...lines.slice(-3)] : lines;
  return shown.map((line: string): string => `\n  | ${line.slice(0, 400)}`).join("");
}

function explainHostKey(stderr: string, host: Host): string {
  const [, changed, unknown] = /[Hh]ost key for (\S+) has changed|host key is known for (\S+)/.exec(stderr) ?? [];
  const name = changed ?? unknown ?? host.name;
  const [, address = name, port] = /^\[(.+)\]:(\d+)$/.exec(name) ?? [];
  if (changed) {
    // ssh-keyscan would take the word of whoever answers.
    return `The host key of ${name} is not the one in the known hosts. The server was reinstalled, or someone is in the middle.
Read /etc/ssh/ssh_host_ed25519_key.pub on the server's own console. If it has changed, replace the line in PAWL_KNOWN_HOSTS (--known-hosts) with: ${name} ssh-ed25519 AAAA…`;
  }
  return `The known hosts have no host key for ${name}.
PAWL_KNOWN_HOSTS (--known-hosts) needs a line like: ${name} ssh-ed25519 AAAA…
Get it on a machine that you trust, and compare it with the server's /etc/ssh/ssh_host_ed25519_key.pub:
  ssh-keyscan ${port ? `-p ${port} ` : ""}${address}`;
}

function emptyVariable(name: string): string {
  return `${name} is empty. A protected variable is empty on a branch or tag that is not protected: protect it, or check the variable's environment scope.`;
}
