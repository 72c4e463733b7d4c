import { writeFileSync } from "node:fs";
import { invalid } from "../base/outcome.ts";
import { errorText, plural, quote } from "../base/text.ts";
import { required, type Settings } from "../cli/settings.ts";
import { type Passport, passportFormat, releaseName } from "../release/passport.ts";
import { scanBuild } from "../release/scan.ts";
import type { Result } from "../report/result.ts";
import { originOf } from "../steps/candidate.ts";

export async function run(settings: Settings): Promise<Result> {
  const path = required(settings.passport, "passport");
  const origin = originOf(settings);
  const { digest, files } = await scanBuild(settings.argument ?? "", settings);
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
