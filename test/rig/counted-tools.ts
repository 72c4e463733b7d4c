import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeTree } from "./tree.ts";

/** Gives the arguments of each call that a `makeUserSite`'s server makes to these programs while `run` runs. */
export async function callsTo(site, programs, run) {
  const log = join(site.dir, "calls");
  writeFileSync(log, "");
  await site.as.root(`chmod 666 ${log}`);
  for (const name of programs) {
    writeTree(site.tools, { [name]: { executable: `#!/bin/sh\necho "$*" >>${log}\nexec /usr/bin/${name} "$@"` } });
  }
  await run();
  for (const name of programs) rmSync(join(site.tools, name));
  return readFileSync(log, "utf8").split("\n").slice(0, -1);
}
