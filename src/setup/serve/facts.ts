// What bash/inspect-web.sh says of a server.
import { basename } from "node:path/posix";
import { ownersFileOf, passwordFileOf } from "../../web/nginx.ts";
import type { Admin } from "../admin.ts";
import { words } from "../facts.ts";
import { type NginxSettings, readNginxSettings } from "./nginx-settings.ts";
import { type OwnFile, readOwnFile } from "./own-file.ts";
import { backupFileOf, blockDirectories, blockFileOf, codeUserOf, reloadHook } from "./paths.ts";

export interface InstalledNginx extends NginxSettings {
  version: number;
  isRunning: boolean;
  /** What it says of settings that it cannot read. */
  errors: string | undefined;
  /** The files that were edited since it last loaded them. */
  unloaded: string[];
}

export interface Web {
  /** The fields of os-release, by name. */
  system: Map<string, string>;
  packages: string[];
  programs: string[];
  hasIpv6: boolean;
  /** The program that listens on a port, unless that is nginx. */
  portHolders: Map<number, string>;
  nginx: InstalledNginx | undefined;
  /** Those of setup's files for this root that are there, by path. */
  files: Map<string, string>;
  ownFile: OwnFile | undefined;
  /** Each chain that certbot has, and its settings for renewal, by path. */
  certbotFiles: Map<string, string>;
  phpVersions: string[];
  /** The paths of this root's pools. */
  pools: string[];
  isPoolRunning: boolean;
  /** Undefined while the site's code has no user. */
  codeGroups: string[] | undefined;
  rootAcl: string[];
}

export async function inspectWeb(admin: Admin, root: string): Promise<Web> {
  const blockFiles = blockDirectories.map((directory: string): string => blockFileOf(root, directory));
  const others = [backupFileOf(root), ownersFileOf(root), passwordFileOf(root), reloadHook];
  const facts = await admin.run("inspect_web", codeUserOf(root), root, ...blockFiles, ...others);
  const files = parseFiles(facts.files);
  const blockFile = blockFiles.find((path: string): boolean => files.has(path));
  const programs = words(facts.programs).map((path: string): string => basename(path));
  const nginx: InstalledNginx = {
    ...readNginxSettings(facts.nginx_settings ?? ""),
    version: parseVersion(facts.nginx_version),
    isRunning: Boolean(facts.nginx_workers),
    errors: facts.nginx_errors,
    unloaded: [...new Set(facts.unloaded?.match(/.+/g))],
  };
  return {
    system: new Map(pairsIn(facts.system, /^(\w+)="?([^"\n]*)/gm)),
    packages: facts.packages?.match(/(?<=^installed ).+/gm) ?? [],
    programs,
    hasIpv6: Boolean(facts.ipv6),
    portHolders: new Map(pairsIn(facts.port_holders, /^(\d+) (.*)/gm).map(([port, name]) => [Number(port), name])),
    nginx: programs.includes("nginx") ? nginx : undefined,
    files,
    ownFile: blockFile === undefined ? undefined : readOwnFile(blockFile, files.get(blockFile) ?? ""),
    certbotFiles: parseFiles(facts.certificates),
    phpVersions: words(facts.php_versions),
    pools: [...parseFiles(facts.pools).keys()],
    isPoolRunning: Boolean(facts.php_socket),
    codeGroups: facts.code_groups ? words(facts.code_groups) : undefined,
    rootAcl: words(facts.root_acl),
  };
}

function parseFiles(text: string | undefined): Map<string, string> {
  return new Map(pairsIn(text, /([^\0]*)\0([^\0]*)\0/g));
}

function pairsIn(text: string | undefined, pattern: RegExp): [string, string][] {
  return Array.from(text?.matchAll(pattern) ?? [], ([, key = "", value = ""]): [string, string] => [key, value]);
}

function parseVersion(text: string = ""): number {
  const parts = /(\d+)\.(\d+)\.(\d+)/.exec(text)?.slice(1) ?? [];
  return parts.reduce((version: number, part: string): number => version * 1000 + Number(part), 0);
}
