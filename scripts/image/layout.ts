import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

/** zstd unpacks much faster. Docker reads it from version 23, and containerd from 1.5. */
export const COMPRESSORS = {
  zstd: ["zstd", "-9", "--long=23"],
  gzip: ["gzip", "--no-name"],
} as const;

export type Compression = keyof typeof COMPRESSORS;

/** The same as the Dockerfile's last lines. */
const SETTINGS = {
  Env: ["PATH=/usr/local/bin:/usr/bin:/bin", "NODE_USE_SYSTEM_CA=1"],
  User: "1000:1000",
  Entrypoint: ["pawl"],
  Cmd: ["--help"],
};

const NODE = "./usr/local/bin/node";

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

/** Writes the files under `root` into the directory `layout`, as an image in the OCI's format. */
export async function writeLayout(root: string, layout: string, compression: Compression): Promise<void> {
  mkdirSync(join(layout, "blobs/sha256"), { recursive: true });
  const archives: string[] = [];
  const layers: Descriptor[] = [];
  for (const selection of layersOf(root)) {
    const archive = await pack(root, selection);
    archives.push(digestOf(archive));
    layers.push(store(layout, `layer.v1.tar+${compression}`, await compress(archive, compression)));
  }
  const { stdout: architecture } = await execa("dpkg", ["--print-architecture"]);
  const rootfs = { type: "layers", diff_ids: archives };
  const image = { created: new Date(), os: "linux", architecture, config: SETTINGS, rootfs };
  const config = store(layout, "config.v1+json", JSON.stringify(image));
  const content = { schemaVersion: 2, mediaType: mediaTypeOf("manifest.v1+json"), config, layers };
  const manifest = store(layout, "manifest.v1+json", JSON.stringify(content));
  writeFileSync(join(layout, "index.json"), JSON.stringify({ schemaVersion: 2, manifests: [manifest] }));
  writeFileSync(join(layout, "oci-layout"), JSON.stringify({ imageLayoutVersion: "1.0.0" }));
}

/** What tar puts in each layer. Node has one of its own, so that the rest is unpacked while Node is on its way. */
function layersOf(root: string): string[][] {
  return existsSync(join(root, NODE)) ? [[`--exclude=${NODE}`, "."], [NODE]] : [["."]];
}

/** With a fixed order and time, a layer that has not changed keeps its digest, and a runner that has it pulls nothing. */
async function pack(root: string, selection: readonly string[]): Promise<Uint8Array> {
  const flags = ["--create", "--sort=name", "--mtime=@1", "--numeric-owner", "--directory", root];
  return (await execa("tar", [...flags, ...selection], { encoding: "buffer", maxBuffer: Infinity })).stdout;
}

async function compress(input: Uint8Array, compression: Compression): Promise<Uint8Array> {
  const [program, ...flags] = COMPRESSORS[compression];
  const options = { input, encoding: "buffer", maxBuffer: Infinity, stripFinalNewline: false } as const;
  return (await execa(program, flags, options)).stdout;
}

function store(layout: string, kind: string, content: string | Uint8Array): Descriptor {
  const digest = digestOf(content);
  writeFileSync(join(layout, "blobs", digest.replace(":", "/")), content);
  return { mediaType: mediaTypeOf(kind), digest, size: Buffer.byteLength(content) };
}

function mediaTypeOf(kind: string): string {
  return `application/vnd.oci.image.${kind}`;
}

function digestOf(content: string | Uint8Array): string {
  return `sha256:${createHash("sha256").update(content).digest("hex")}`;
}
