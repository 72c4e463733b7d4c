import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { execa } from "execa";

const DATABASE = "/var/lib/dpkg";
const LICENCES = "/usr/share/common-licenses";

/** The shared libraries that the programs are linked to, with the `modules` that lie beside the C library. */
export async function librariesOf(programs: readonly string[], modules: readonly string[]): Promise<string[]> {
  const { stdout } = await execa("ldd", programs);
  const libraries = stdout.match(/\/\S+(?= \(0x)/g) ?? [];
  const libc = libraries.find((path: string): boolean => basename(path) === "libc.so.6") ?? "";
  return [...libraries, ...modules.map((name: string): string => join(dirname(libc), name))];
}

/** Copies files of this system into `root`, with their licences, and with dpkg's records for scanners to read. */
export async function copyFromDebian(wanted: readonly string[], root: string): Promise<void> {
  const notices = [...ownersOf(wanted.flatMap(routeTo)).keys()].map(noticeOf);
  const licences = readdirSync(LICENCES).map((name: string): string => join(LICENCES, name));
  const paths = [...new Set([...wanted, ...notices, ...licences].flatMap(routeTo))];
  const pack = ["--create", "--no-recursion", "--absolute-names", "--files-from=-"];
  await execa("tar", pack, { input: paths.join("\n"), buffer: false }).pipe("tar", ["--extract", "--directory", root]);

  const owners = ownersOf(paths);
  mkdirSync(join(root, DATABASE, "info"), { recursive: true });
  for (const [name, files] of owners) writeFileSync(join(root, listOf(name)), `${files.join("\n")}\n`);
  await execa("dpkg-query", ["--status", ...owners.keys()], { stdout: { file: join(root, DATABASE, "status") } });
}

/** Every directory and link that is passed on the way to `path`, and the file that it ends at. */
function routeTo(path: string): string[] {
  if (path === "/") return [];
  const entry = join(realpathSync(dirname(path)), basename(path));
  const onward = lstatSync(entry).isSymbolicLink() ? routeTo(resolve(dirname(entry), readlinkSync(entry))) : [];
  return [...routeTo(dirname(path)), entry, ...onward];
}

/** The packages that installed any of these files, each with its share of them. Directories belong to nobody. */
function ownersOf(paths: readonly string[]): Map<string, string[]> {
  const files = new Set(paths.filter((path: string): boolean => !lstatSync(path).isDirectory()));
  const owners = new Map<string, string[]>();
  for (const list of readdirSync(join(DATABASE, "info")).filter((name: string): boolean => name.endsWith(".list"))) {
    const name = basename(list, ".list");
    const installed = readFileSync(listOf(name), "utf8").split("\n");
    const kept = installed.filter((path: string): boolean => files.has(path));
    if (kept.length > 0) owners.set(name, kept);
  }
  return owners;
}

function listOf(name: string): string {
  return join(DATABASE, "info", `${name}.list`);
}

/** A library's package is named with its architecture, as `libc6:amd64`. */
function noticeOf(name: string): string {
  return `/usr/share/doc/${name.split(":")[0]}/copyright`;
}
