import { lines } from "../base/text.ts";
import type { Site } from "./site.ts";

/** What is known of the live release. All but the last are the server's facts. */
export interface Expected {
  live?: string | undefined;
  generation?: number | undefined;
  marker?: string | undefined;
  marker_body?: string | undefined;
  /** The SHA-256 of the checked page's file, in this release and in the one that it replaced. */
  page?: string | undefined;
  previous_page?: string | undefined;
  /** The text that is stored with this release, and with the one that it replaced. */
  check_body?: string | undefined;
  previous_check_body?: string | undefined;
  /** It came by a rollback or a recovery. */
  returned?: boolean | undefined;
  /** The root's path on the server, and the release's web root, as "." or "./public". */
  root?: string | undefined;
  web_root?: string | undefined;
  /** That of the release that it replaced. An adopted release does not say. */
  previous_web_root?: string | undefined;
  request?: { preview?: string };
  /** What the client found worth trying when it uploaded this release, and the one that it replaced. */
  hints?: string | undefined;
  previous_hints?: string | undefined;
  /** ROOT/earlier does not lead to the release that it replaced. */
  previous_unlinked?: boolean | undefined;
  /** Where the build has its front page and what to do about it, if that is not in the web root. */
  frontPageHint?: string | undefined;
}

/** Whether the live release's web root has a file. With "earlier": whether only a release in ROOT/earlier has it. */
export type Holds = (file: string, where?: "earlier") => Promise<boolean>;

export interface Pass {
  check: "live";
  /** What was proved, and no more. */
  proof: string;
  warnings: string[];
}

export interface Failure {
  check: "failed";
  problem: string;
  /** False if the release is not what failed, so that --rollback-unverified leaves it live. */
  mayRollBack: boolean;
  /** The site answered as it might with no release to show. */
  answered?: true;
  /** Why this need not be what visitors meet, if the other address family works. */
  excuse?: "no-route" | "no-answer" | "turned-away";
}

export type Verdict = Pass | Failure | { check: "cached"; headers: string };

export type Finding = Verdict | { check: "superseded" };

export function passed(proof: string, ...warnings: string[]): Pass {
  return { check: "live", proof, warnings };
}

/** The site answered, and not as this release should. */
export function wrongAnswer(problem: string): Failure {
  return { check: "failed", problem, mayRollBack: true, answered: true };
}

/** The site answered wrongly because of the web server's settings, which no other release would change. */
export function wrongSettings(problem: string): Failure {
  return { ...wrongAnswer(problem), mayRollBack: false };
}

export function withWarnings(verdict: Verdict, warnings: readonly string[]): Verdict {
  return verdict.check === "live"
    ? { ...verdict, warnings: [...new Set([...verdict.warnings, ...warnings])] }
    : verdict;
}

/** Adds a failure to a verdict. A rollback is worth it if it could cure either. */
export function withFailure(verdict: Verdict, failure: Failure): Failure {
  if (verdict.check !== "failed") return failure;
  const problem = lines(verdict.problem, failure.problem);
  return { check: "failed", problem, mayRollBack: verdict.mayRollBack || failure.mayRollBack };
}

export function describeFinding(finding: Finding, site: Site): string {
  switch (finding.check) {
    case "live":
      return [finding.proof, ...finding.warnings].join("\nwarning: ");
    case "superseded":
      return "Another switch replaced it before the check could see it.";
    case "failed":
      return `The check failed. ${finding.problem}`;
    case "cached":
      return `warning: ${site.page} is still the previous release's page, as from a cache. Purge it, or give pages Cache-Control: no-cache.\n${finding.headers}`;
  }
}
