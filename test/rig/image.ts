import { hash } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { list } from "tar";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));
const IMAGE = "localhost/pawl-test:latest";
const HELPER = "localhost/pawl-test-helper:latest";
const BASE = `localhost/pawl-test-base:trixie-${process.version}`;
const CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

/** True when image tests cannot run: podman is set up for root. Never true in CI, where they fail instead. */
export const cannotRunImages = process.getuid() !== 0 && !process.env.CI;

/** The environment that podman needs: runc, modest limits and no network of its own, so it also runs when nested. */
export const podmanEnv = { CONTAINERS_CONF: fileURLToPath(new URL("containers.conf", import.meta.url)) };

/** The start of a command line that runs podman. */
export const podmanCommand = ["env", `CONTAINERS_CONF=${podmanEnv.CONTAINERS_CONF}`, "podman"];

export const podman = (args, options = {}) =>
  execa("podman", args, { ...options, env: { ...podmanEnv, ...options.env } });

/** Builds the Dockerfile on a stand-in for its base, so that no registry is needed. */
export const buildImage = () => buildOnBase(IMAGE, "Dockerfile");

/** The image that gitlab-ci-local copies artifacts with. */
export const buildHelperImage = () => buildOnBase(HELPER, "test/rig/helper.Dockerfile");

/** Builds a Dockerfile of this checkout from the stand-in base. Gives the image's name. */
export async function buildOnBase(name, dockerfile, options = []) {
  const dir = mkdtempSync(join(tmpdir(), "pawl-image-"));
  try {
    const what = [`--build-arg=BASE_IMAGE=${await baseImage()}`, "--file", join(checkout, dockerfile), "--tag", name];
    const how = ["--pull-never", "--network=host", "--layers", ...packageSources(dir), ...options];
    await podman(["build", ...how, ...what, checkout]);
    return name;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** The name of the stand-in for Node's official image, which is made on first use. */
export async function baseImage() {
  if ((await podman(["image", "exists", BASE], { reject: false })).failed) await importBase();
  return BASE;
}

/**
 * The options that let a container reach npm and apt as this machine does, with a file in `dir`. The machine's CA
 * bundle is mounted aside: the image installs its own.
 */
export function packageSources(dir) {
  const { stdout: registry } = execaSync("npm", ["config", "get", "registry"]);
  writeFileSync(join(dir, "npmrc"), `registry=${registry}\ncafile=/run/host-ca.crt\n`);
  return [
    [join(dir, "npmrc"), "/root/.npmrc"],
    [CA_BUNDLE, "/run/host-ca.crt"],
    ["/etc/apt/apt.conf.d", "/etc/apt/apt.conf.d"],
  ].map(([from, to]) => `--volume=${from}:${to}:ro`);
}

/** The size of an image's files, by `podman export | gzip -6`. */
export async function compressedSize(image) {
  const gzip = (inputFile) => execa("gzip", ["-6"], { inputFile, encoding: "buffer", stripFinalNewline: false });
  return (await exported(image, gzip)).stdout.length;
}

/** An image's settings, and a line for each of its files: path, type, mode, owner, and target or digest. */
export async function describeImage(image) {
  const { User, Env, Entrypoint, Cmd, WorkingDir } = JSON.parse((await podman(["inspect", image])).stdout)[0].Config;
  const files = [];
  const onReadEntry = (entry) => {
    const chunks = [];
    const facts = `${entry.path} ${entry.type} ${(entry.mode & 0o7777).toString(8)} ${entry.uid}:${entry.gid}`;
    entry.on("data", (chunk) => chunks.push(chunk));
    entry.on("end", () => files.push(`${facts} ${entry.linkpath || hash("sha256", Buffer.concat(chunks))}`));
  };
  await exported(image, (file) => list({ file, onReadEntry }));
  return { settings: { User, Env, Entrypoint, Cmd, WorkingDir }, files: files.sort() };
}

/** Hands `read` the path of a tar file with all of an image's files. */
async function exported(image, read) {
  const { stdout: id } = await podman(["create", image]);
  const file = join(tmpdir(), `pawl-export-${id}.tar`);
  try {
    await podman(["export", "--output", file, id]);
    return await read(file);
  } finally {
    rmSync(file, { force: true });
    await podman(["rm", id]);
  }
}

/** A minimal Debian with this machine's Node and npm under /usr/local, laid out as the official Node image is. */
async function importBase() {
  const dir = mkdtempSync(join(tmpdir(), "pawl-base-"));
  const tarball = join(dir, "base.tar");
  const npm = join(dirname(realpathSync((await execa("which", ["npm"])).stdout)), "..");
  const hooks = [
    'mkdir -p "$1/usr/local/lib/node_modules"',
    'cp "$NODE" "$1/usr/local/bin/node"',
    'echo "The licence of Node" > "$1/usr/local/LICENSE"',
    'cp -rL "$NPM" "$1/usr/local/lib/node_modules/npm"',
    'ln -s ../lib/node_modules/npm/bin/npm-cli.js "$1/usr/local/bin/npm"',
  ].map((hook) => `--customize-hook=${hook}`);
  const slim = [
    "--variant=apt",
    "--dpkgopt=path-exclude=/usr/share/doc/*",
    "--dpkgopt=path-include=/usr/share/doc/*/copyright",
  ];
  try {
    await execa("mmdebstrap", [...slim, "--include=libatomic1", ...hooks, "trixie", tarball], {
      env: { NODE: process.execPath, NPM: npm },
    });
    await podman(["import", "--change", "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", tarball, BASE]);
  } finally {
    rmSync(dir, { recursive: true });
  }
}
