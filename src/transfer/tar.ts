import { Header, type HeaderData } from "tar/header";
import { Pax } from "tar/pax";
import type { File } from "../release/walk.ts";

const zeros: Buffer = Buffer.alloc(1024);
/** A header has 155 bytes for the directory and 100 for the name. */
const maxHeaderPath: number = 256;

export const archiveEnd: Buffer = zeros;

/** Writes the headers of one upload's archives. */
export class Tar {
  // One encoder serves every entry: making one costs more than using it.
  private readonly encoder: Header = new Header({ uid: 0, gid: 0, mtime: new Date(0) });

  header({ type = "File", path = "", linkpath, size = 0, mode = 0o755 }: HeaderData): Buffer {
    const block = Buffer.allocUnsafe(512).fill(0);
    // The encoder would search a longer path for a place to split it, in time that grows as the square of its depth.
    const isLong = path.length > maxHeaderPath;
    const fields = { type, path: isLong ? "long" : path, linkpath, size, mode };
    const needsPax = Object.assign(this.encoder, fields).encode(block) || isLong;
    return needsPax ? Buffer.concat([new Pax({ path, linkpath, size }).encode(), block]) : block;
  }

  fileHeader({ path, size, executable }: Pick<File, "path" | "size" | "executable">): Buffer {
    return this.header({ type: "File", path, size, mode: executable ? 0o755 : 0o644 });
  }

  *member(path: string, content: Buffer): Generator<Buffer> {
    yield this.fileHeader({ path, size: content.length, executable: false });
    yield content;
    yield padding(content.length);
  }
}

export function padding(size: number): Buffer {
  return zeros.subarray(0, (512 - (size % 512)) % 512);
}
