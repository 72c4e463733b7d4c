import { isIPv6 } from "node:net";
import { posix, resolve } from "node:path";
import { invalid } from "../base/outcome.ts";
import { isQuoted, quote } from "../base/text.ts";

export interface Host {
  name: string;
  user: string | undefined;
  port: number | undefined;
}

export interface Target {
  /** Undefined for a local target. */
  host: Host | undefined;
  root: string;
}

const forms: string = "Write it as user@host:/path, ssh://user@host:port/path, or a local /path.";

// A drive, alone or after a host. "c:/site" stays a host named c.
const windowsPath: RegExp = /^[A-Z]:\/|^[A-Za-z]:\\|^(ssh:\/\/[^/]*\/|[^/:[]*:\/?)[A-Za-z]:[\\/]/;

export function parseTarget(text: string): Target {
  if (/\p{Cc}/u.test(text)) throw invalid(`The target holds a control character.\n${forms}`);
  requireBare(text, "target");
  if (windowsPath.test(text)) {
    throw invalid(`The target holds a Windows path, and the server must be Linux.\n${forms}`);
  }
  if (/^\.{0,2}\//.test(text)) return { host: undefined, root: checkRoot(resolve(text)) };
  const url = /^ssh:\/\/([^/]*)(\/.*)?$/is.exec(text);
  if (url) return { host: parseHost(url[1] ?? "", "target"), root: checkRoot(decodePath(url[2] ?? "")) };
  const [, authority, path] = /^((?:[^:/]*@)?(?:\[[^\]]*\]|[^:/]+)):(?!\/\/)(.*)$/s.exec(text) ?? [];
  if (authority === undefined || path === undefined || /^[^/]*@/.test(path)) {
    throw invalid(`The target is in none of the known forms, or holds a password.\n${forms}`);
  }
  if (/^\d+(:|\/|$)|^[\da-f]*:[\da-f:]*:/i.test(path)) {
    throw invalid(
      "The target seems to hold a port or a bare IPv6 address.\nWrite it as ssh://user@host:port/path, with an IPv6 address in [brackets].",
    );
  }
  return { host: parseHost(authority, "target"), root: checkRoot(path) };
}

/** Parses [user@]host[:port]. Nothing that passes can be read as an option of ssh, or by a shell. */
export function parseHost(text: string, what: string): Host {
  requireBare(text, what);
  const [, user, address, name, port] =
    /^(?:(\w[\w.@+-]*)@)?(?:\[([^\]]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const host = address && isIPv6(address) && /^[\w:.%]+$/.test(address) ? address : name;
  if (!host || (port && (Number(port) < 1 || Number(port) > 65535))) {
    throw invalid(
      `The ${what}'s user, host or port is not valid.\nWrite them as user@host:port, with no password, and an IPv6 address in [brackets].`,
    );
  }
  return { name: host, user, port: port ? Number(port) : undefined };
}

/** Each of these would be read as a part of the path, and so name another root. */
function requireBare(text: string, what: string): void {
  if (isQuoted(text) || /^["']|:["'].*["']$/.test(text)) throw invalid(`The ${what} is in quotes.\nTake them away.`);
  if (/(^|\s)#/.test(text)) throw invalid(`The ${what} holds a comment, from its # on.\nTake that away.`);
  if (/[,;]$/.test(text)) throw invalid(`The ${what} ends in a comma or a semicolon.\nTake that away.`);
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path).replace(/^\/~/, "~");
  } catch {
    throw invalid(`The target's path ${quote(path)} has a stray %.\nIn an ssh:// target, write it as %25.`);
  }
}

function checkRoot(path: string): string {
  if (/^~[^/]|\p{Cc}/u.test(path) || /^[~./]*$/.test(posix.normalize(path))) {
    throw invalid(
      `The target's path ${quote(path)} cannot be a root.\nGive the site a directory of its own, such as /srv/site or ~/site.`,
    );
  }
  return path;
}
