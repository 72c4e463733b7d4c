export const protocolVersion: number = 3;

/** A reply's values by key. A key may come more than once. */
export type Frames = Map<string, Buffer[]>;

// The server copies these into JSON without decoding them.
const textFields: ReadonlySet<string> = new Set([
  "project",
  "stream",
  "who",
  "reason",
  "commit",
  "ref",
  "pipeline_url",
  "problem",
  "check_body",
  "hints",
]);
const maxFrameBytes: number = 400 * 2 ** 20;
const maxHeaderBytes: number = 128;

/** Fields that are undefined or false are left out, and a list repeats its key. */
export function encodeRequest(request: object): string {
  const fields = Object.entries(request).flatMap(([key, value]): string[] =>
    value === undefined || value === false
      ? []
      : [value].flat().map((item): string => `${key}=${textFields.has(key) ? JSON.stringify(item) : item}\0`),
  );
  return `${fields.join("")}\0`;
}

/** Picks the frames out of the server's stdout. Whatever lacks the session's token, such as a greeting, is skipped. */
export class FrameReader {
  /** Set, for good, when the stream cannot be trusted any further. */
  problem: string | undefined;
  private chunks: Buffer[] = [];
  private length: number = 0;
  private wanted: number = 0;

  constructor(private readonly token: string) {}

  push(chunk: Buffer): [string, Buffer][] {
    if (this.problem) return [];
    this.chunks.push(chunk);
    this.length += chunk.length;
    if (this.length < this.wanted) return [];
    const frames: [string, Buffer][] = [];
    const rest = this.split(Buffer.concat(this.chunks), frames);
    this.chunks = [rest];
    this.length = rest.length;
    return frames;
  }

  /** Moves whole frames into `frames`, and returns the bytes that may begin another. */
  private split(data: Buffer, frames: [string, Buffer][]): Buffer {
    this.wanted = 0;
    for (let rest = data; ; ) {
      const start = rest.indexOf(this.token);
      if (start === -1) return rest.subarray(-this.token.length);
      rest = rest.subarray(start);
      const head = rest.toString("latin1", 0, maxHeaderBytes);
      if (!head.includes("\n") && head.length < maxHeaderBytes) return rest;
      const [header, key, size] = /^\w+ ([a-z_]+) (\d{1,10})\n/.exec(head) ?? [];
      if (header === undefined || key === undefined || Number(size) > maxFrameBytes) {
        this.problem = "The server's reply was garbled.";
        return rest;
      }
      const end = header.length + Number(size);
      if (rest.length < end) {
        this.wanted = end;
        return rest;
      }
      frames.push([key, rest.subarray(header.length, end)]);
      rest = rest.subarray(end);
    }
  }
}
