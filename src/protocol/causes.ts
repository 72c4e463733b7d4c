/** Every cause that the server script gives for an outcome, by topic. A test holds the lists to the script. */
export const causes = {
  admission: [
    "binding",
    "frozen",
    "number",
    "not-head",
    "not-staged",
    "passport",
    "damaged",
    "layout",
    "veto",
    "retry",
  ],
  rollback: ["not-expected", "no-target", "never-live", "target-is-live", "gone"],
  state: [
    "uninitialised",
    "foreign",
    "interrupted",
    "stopped",
    "mode",
    "other-generation",
    "not-frozen",
    "stale-approval",
    "unchanged",
  ],
  init: [
    "no-project",
    "no-generation",
    "state-lost",
    "zero",
    "current-is-directory",
    "has-current",
    "adopt-missing",
    "adopt-contains-root",
    "adopt",
  ],
  upload: ["shared-missing", "shared-collision", "web-root", "archive", "digest", "base-altered", "upload", "assets"],
  server: [
    "hook-mode",
    "lock",
    "cancelled",
    "restricted",
    "other-root",
    "version",
    "format",
    "missing-tool",
    "unfit-tool",
    "root",
    "protocol",
    "read",
    "read-back",
    "write",
  ],
} as const;

export type Topic = keyof typeof causes;

export type Cause<About extends Topic = Topic> = (typeof causes)[About][number];

export const allCauses: readonly Cause[] = Object.values(causes).flat();
