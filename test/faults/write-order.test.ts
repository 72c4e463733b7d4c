import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { needRoot, pawlUnder } from "../rig/namespace.ts";
import { makeSite } from "../rig/pawl.ts";
import { pathOn, uutilsSystems } from "../rig/systems.ts";

// A power cut at the end cannot show that one sync in the middle is missing, because the next one covers for it.
test.for(["Debian 12", ...uutilsSystems])(
  "on %s, each write of a switch is on disk before the next begins",
  async (name, context) => {
    if (uutilsSystems.includes(name)) needRoot(context);
    const site = await makeSite({ env: { PATH: await pathOn(name) } });
    const trace = join(site.dir, "trace");
    const strace = ["strace", "-f", "-y", "-s", "0", "-o", trace, "-e", "trace=write,fsync,fdatasync,syncfs,/^rename"];
    const args = ["publish", site.build({ "index.html": "page" }), "--pipeline-id", 101];
    const { release } = await pawlUnder(strace, args, site.env);
    const calls = readFileSync(trace, "utf8")
      .split("\n")
      .flatMap((line) => {
        const [, call, file] =
          /^\d+ +(write|fsync|fdatasync|syncfs)\(\d+<(\/.*?)>/.exec(line) ?? /^\d+ +(rename).*"(.*)"/.exec(line) ?? [];
        const path = file && (relative(site.root, resolve(site.root, file)) || ".");
        if (!path || /^(\.\.|\.pawl\/(holder|clock))/.test(path)) return [];
        // A listing that is lost costs only time.
        if (/\/listing(\.\d+)?$/.test(path)) return [];
        return path.startsWith(".pawl/uploads") ? `${call} upload` : `${call} ${path}`;
      });
    // mv first tries a rename that does not replace.
    const distinct = calls.filter((call, index) => call !== calls[index - 1]);
    const afterUpload = distinct.slice(distinct.lastIndexOf("write upload") + 1);
    expect(afterUpload).toEqual([
      "syncfs upload",
      `rename .pawl/meta/${release}.meta`,
      `rename releases/${release}`,
      "fsync .pawl/meta",
      "fsync releases",
      "write journal.jsonl",
      "fdatasync journal.jsonl",
      "fsync .",
      "write .pawl/next",
      "fdatasync .pawl/next",
      "rename max-generation",
      "fsync .",
      "rename current",
      "fsync .",
      `write .pawl/meta/${release}.meta/life`,
      "write journal.jsonl",
      "fdatasync journal.jsonl",
      `fdatasync .pawl/meta/${release}.meta/life`,
      // After the reply, fallocate gives the journal room for a full disk.
      "fsync journal.jsonl",
    ]);
  },
);
