import { writeFileSync } from "node:fs";
import { invalid } from "../base/outcome.ts";
import { errorText, plural, quote } from "../base/text.ts";
import { type Passport, passportFormat, releaseName } from "../release/passport.ts";
import { type ScanOptions, scanBuild } from "../release/scan.ts";
import type { Result } from "../report/result.ts";
import type { Origin } from "../steps/candidate.ts";

export interface PackOptions {
  directory: string;
  scan: ScanOptions;
  origin: Origin;
  /** Where the passport goes. */
  path: string;
}

export async function pack({ directory, scan, origin, path }: PackOptions): Promise<Result> {
  const { digest, files } = await scanBuild(directory, scan);
  const release = releaseName(origin.pipeline_id, digest);
  const passport: Passport = { format: passportFormat, release, ...origin, digest };
  try {
    writeFileSync(path, `${JSON.stringify(passport, null, 2)}\n`);
  } catch (error) {
    throw invalid(`--passport: cannot write ${quote(path)}: ${errorText(error)}.\nCheck the path.`);
  }
  return {
    outcome: "done",
    release,
    message: `${release} has ${plural(files.length, "file")}. Its passport is ${quote(path)}.`,
  };
}
