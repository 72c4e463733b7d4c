import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { invalid } from "../base/outcome.ts";
import { makePrivateDirectory } from "../base/private-directory.ts";
import { readCertificate, readKnownHosts, readPrivateKey } from "./credentials.ts";
import { type Host, parseHost, parseTarget, type Target } from "./target.ts";

export interface RouteOptions {
  sshKey?: string;
  knownHosts?: string;
  jump?: string;
  connectTimeout: number;
  /** Leaves out this machine's SSH settings and agent, which a job does not have. */
  isolated?: boolean;
  /** Another way to start a Bash program on the server. */
  launch?: (program: string) => Launch;
}

/** Everything needed to reach the server, checked before any connection is made. */
export interface Route extends Target, Pick<RouteOptions, "isolated" | "launch"> {
  key: string | undefined;
  certificate: string | undefined;
  knownHosts: string | undefined;
  jump: string | undefined;
  timeout: number;
}

export interface Launch {
  file: string;
  args: string[];
  cwd?: string;
  /** Goes to its stdin before anything else. */
  input?: string;
  /** Removes the key from the disk. */
  cleanUp: () => void;
}

/**
 * Reads the head of the server script from stdin, unless an rc file has taken the line with its length.
 * Quoted, it means the same to sh, bash, zsh, fish and tcsh.
 */
function bootstrap(bytes: number): string {
  return `LC_ALL=C; read -r && [ "$REPLY" -gt 0 ] 2>/dev/null && s=$(dd bs=${bytes} count=1 iflag=fullblock status=none | gzip -d) && read -r && eval "$s"`;
}

export function routeOf(targetText: string, options: RouteOptions): Route {
  if (process.platform === "win32") {
    throw invalid(
      "pawl does not publish from Windows, whose files have no executable bit.\nRun it in WSL, or from its container image.",
    );
  }
  const target = parseTarget(targetText);
  if (!target.host && process.platform !== "linux") {
    const system = process.platform === "darwin" ? "macOS" : process.platform;
    throw invalid(
      `A local target makes this machine the server, which must be Linux, and this is ${system}.\nGive a Linux server as user@host:/path, or run pawl from its container image.`,
    );
  }
  const { sshKey, knownHosts, jump }: Partial<RouteOptions> = target.host ? options : {};
  if (jump) parseHost(jump, "jump host");
  return {
    ...target,
    key: sshKey && readPrivateKey(sshKey),
    certificate: sshKey && readCertificate(sshKey),
    knownHosts: knownHosts && readKnownHosts(knownHosts),
    jump,
    timeout: options.connectTimeout,
    isolated: options.isolated,
    launch: options.launch,
  };
}

export function prepareLaunch(route: Route, headBytes: number): Launch {
  if (route.launch) return route.launch(bootstrap(headBytes));
  if (!route.host) return { file: "bash", args: ["--norc", "-c", bootstrap(headBytes)], cleanUp: (): void => {} };
  const { path: directory, remove: cleanUp } = makePrivateDirectory();
  // Unlike -o options, a configuration file also applies to jump hosts.
  const files = {
    config: sshConfig(route),
    key: route.key,
    "key-cert.pub": route.certificate,
    known_hosts: route.knownHosts,
  };
  for (const [name, content] of Object.entries(files)) {
    if (content) writeFileSync(join(directory, name), content, { mode: 0o600 });
  }
  const command = `bash --norc -c '${bootstrap(headBytes)}'`;
  // The files go by their bare names: ssh expands paths, and for a jump it hands that of -F to a shell unquoted.
  return { file: "ssh", args: ["-F", "config", ...sshArguments(route, route.host), command], cwd: directory, cleanUp };
}

/** ssh takes the first value that it finds, so the user's own configuration cannot weaken these. */
function sshConfig(route: Route): string {
  const lines = [
    "BatchMode yes",
    "LogLevel INFO",
    "StrictHostKeyChecking yes",
    "NoHostAuthenticationForLocalhost no",
    "UpdateHostKeys no",
    "ControlPath none",
    "ForwardAgent no",
    "ForwardX11 no",
    "RemoteCommand none",
    "Compression no",
    "ConnectionAttempts 1",
    `ConnectTimeout ${route.timeout}`,
    `ServerAliveInterval ${Math.ceil(route.timeout / 3)}`,
    "ServerAliveCountMax 3",
  ];
  if (route.key) lines.push("IdentityFile key", "IdentitiesOnly yes");
  if (route.knownHosts) lines.push("UserKnownHostsFile known_hosts", "GlobalKnownHostsFile /dev/null");
  lines.push(...(route.isolated ? ["IdentityAgent none"] : ["Include ~/.ssh/config", "Include /etc/ssh/ssh_config"]));
  return `${lines.join("\n")}\n`;
}

function sshArguments({ jump }: Route, host: Host): string[] {
  return [
    // At this level ssh says when it has authenticated, and so whether a request can have reached the server.
    ...["-T", "-o", "LogLevel=VERBOSE", "-o", "ClearAllForwardings=yes"],
    ...(jump ? ["-J", jump] : []),
    ...(host.user ? ["-l", host.user] : []),
    ...(host.port ? ["-p", String(host.port)] : []),
    ...["--", host.name],
  ];
}

export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isSecret = (name: string): boolean => /^(PAWL_|CI_JOB_TOKEN$|GITLAB_TOKEN$)/.test(name);
  return Object.fromEntries(Object.entries(env).filter(([name]): boolean => !isSecret(name)));
}
