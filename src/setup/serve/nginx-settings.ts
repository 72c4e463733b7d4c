// Reads the output of `nginx -T`, as far as setup must know who serves what.
import { posix } from "node:path";
import picomatch from "picomatch";
import { blockDirectories } from "./paths.ts";

export interface Listener {
  /** "*" or "[::]" for all of a family's. */
  address: string;
  port: number;
  isSecure: boolean;
  /** An IPv6 socket that takes IPv4 too. */
  isDual: boolean;
}

export interface NginxServer {
  file: string;
  names: string[];
  listeners: Listener[];
}

export interface NginxSettings {
  user: string | undefined;
  servers: NginxServer[];
  /** The last of the usual directories that nginx.conf includes, and its text on each side of where that ends. */
  include: { directory: string; before: string; after: string } | undefined;
}

interface Directive {
  file: string;
  words: string[];
  /** Where its semicolon ends. */
  end: number;
  inner: Directive[];
}

// A comment, a quoted word, a mark, or a bare word, in which ${name} may stand.
const token: RegExp = /#[^\n]*|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|[;{}]|(?:\\.|\$\{|[^\s;{])+/gs;

export function readNginxSettings(dump: string): NginxSettings {
  const [, ...parts] = dump.split(/^# configuration file (.+):\n/m);
  const [main = "", mainText = ""] = parts;
  const files = new Map<string, Directive[]>();
  for (let index = 0; index < parts.length; index += 2) {
    const file = parts[index] ?? "";
    files.set(file, parse(file, parts[index + 1] ?? ""));
  }
  const patternOf = ({ words: [, path = ""] }: Directive): string => posix.resolve(posix.dirname(main), path);
  const withIncluded = (directives: readonly Directive[]): Directive[] =>
    directives.flatMap((directive: Directive): Directive[] => {
      if (directive.words[0] !== "include") return [directive];
      const matches = picomatch(patternOf(directive));
      return [...files].flatMap(([file, own]) => (matches(posix.resolve(file)) ? withIncluded(own) : []));
    });
  const top = withIncluded(files.get(main) ?? []);
  const http = named("http", top)[0]?.inner ?? [];
  const include = named("include", http).findLast(
    (directive: Directive): boolean =>
      directive.file === main &&
      blockDirectories.some((path): boolean => [`${path}/*`, `${path}/*.conf`].includes(patternOf(directive))),
  );
  return {
    user: named("user", top)[0]?.words[1],
    servers: named("server", withIncluded(http)).map(({ file, inner }) => serverOf(file, withIncluded(inner))),
    include: include && {
      directory: posix.dirname(patternOf(include)),
      before: mainText.slice(0, include.end),
      after: mainText.slice(include.end),
    },
  };
}

function parse(file: string, text: string): Directive[] {
  const levels: Directive[][] = [[]];
  let words: string[] = [];
  for (const { 0: whole, 1: double, 2: single, index } of text.matchAll(token)) {
    if (whole === ";" || whole === "{") {
      const directive: Directive = { file, words, end: index + 1, inner: [] };
      levels.at(-1)?.push(directive);
      if (whole === "{") levels.push(directive.inner);
      words = [];
    } else if (whole === "}") {
      if (levels.length > 1) levels.pop();
    } else if (!whole.startsWith("#")) {
      words.push(double ?? single ?? whole);
    }
  }
  return levels[0] ?? [];
}

function named(name: string, directives: readonly Directive[]): Directive[] {
  return directives.filter(({ words }: Directive): boolean => words[0] === name);
}

function serverOf(file: string, directives: readonly Directive[]): NginxServer {
  const listens = named("listen", directives).map(({ words }: Directive): string[] => words.slice(1));
  return {
    file,
    names: named("server_name", directives).flatMap(({ words }: Directive): string[] => words.slice(1)),
    listeners: (listens.length > 0 ? listens : [["80"]]).flatMap(listenerOf),
  };
}

function listenerOf([place = "", ...options]: string[]): Listener[] {
  if (place.startsWith("unix:") || options.includes("quic")) return [];
  const [, address = "*", port = "80"] = /^(?:(?!\d+$)(\[.*\]|[^:]+):?)?(\d+)?$/.exec(place) ?? [];
  return [
    {
      address: address === "0.0.0.0" ? "*" : address,
      port: Number(port),
      isSecure: options.includes("ssl"),
      isDual: options.includes("ipv6only=off"),
    },
  ];
}
