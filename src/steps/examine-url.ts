import { checkSite, describeFinding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import type { Answer } from "../protocol/fleet.ts";
import { type Finding, ok, problem, warning } from "../report/doctor.ts";
import { askForFiles } from "./holds.ts";

/** $PAWL_PREVIEW, as a parsed URL spells it in its host or its path. */
const placeholder: RegExp = /\$(\{|%7B)?pawl_preview/i;

export async function examineUrl(site: Site | undefined, facts: Answer<"doctor"> | undefined): Promise<Finding> {
  if (!site) return warning("url", "Not checked. Pass --url.");
  if (placeholder.test(site.base.href)) {
    return (facts?.holds_previews ? ok : warning)(
      "url",
      "Not checked, as it is for previews. Give --preview to check one.",
    );
  }
  const finding = await checkSite(
    { ...site, timeout: 0 },
    facts ?? {},
    facts?.live ? { holds: askForFiles(facts.server) } : {},
  );
  if (finding.check === "failed") {
    const isExpected = !facts?.live && finding.answered;
    return isExpected
      ? warning("url", `It answers, with no release to show yet. ${finding.problem}`)
      : problem("url", "unverified", finding.problem);
  }
  const text = describeFinding(finding, site);
  if (finding.check !== "live" || finding.warnings.length > 0) return warning("url", text);
  return ok("url", facts?.live ? `${facts.live} is live. ${text}` : finding.proof);
}
