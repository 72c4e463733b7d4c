import { join } from "node:path";
import { measure } from "../measure.ts";
import { generateSite } from "../site/generate.ts";

/** Times bare Node, `--version`, and the least work that a real command can do: packing one page. */
export async function timeStartUp({ work, programs, record }, runs) {
  const cli = [process.execPath, programs.pawl];
  const page = join(work, "one-page");
  generateSite(page, 1, 4000);
  const identity = ["--pipeline-id", "1", "--project", "bench"];
  const commands = {
    node: [process.execPath, "--eval", ""],
    version: [...cli, "--version"],
    pack: [...cli, "pack", page, "--passport", join(work, "passport.json"), ...identity],
  };
  for (let run = 0; run < runs; run++) {
    for (const [subject, command] of Object.entries(commands)) {
      record({ part: "start-up", subject }, await measure(command));
    }
  }
}
