export const outcomes = {
  accepted: { exitCode: 0, meaning: "The release is live." },
  "rolled-back": { exitCode: 0, meaning: "A release that has been live is live again." },
  "already-live": { exitCode: 0, meaning: "A retry: the site did not change, and the check ran again." },
  done: { exitCode: 0, meaning: "Any other command succeeded." },
  "stale-rejected": { exitCode: 80, meaning: "A newer pipeline came first. The site did not change." },
  refused: { exitCode: 81, meaning: "The server would not do this. The site did not change." },
  blocked: { exitCode: 82, meaning: "The root is not settled. The site did not change." },
  busy: { exitCode: 83, meaning: "The lock was not free in time. The site did not change." },
  unverified: { exitCode: 84, meaning: "The release was selected, but its check failed." },
  unknown: { exitCode: 85, meaning: "The site may have changed." },
  partial: { exitCode: 86, meaning: "Some servers did not follow, so they differ." },
  invalid: { exitCode: 2, meaning: "A bad flag, key, passport or build directory. The site did not change." },
  failed: { exitCode: 1, meaning: "The connection, the disk or a server tool failed. The site did not change." },
} as const;

export type Outcome = keyof typeof outcomes;

/** What a message says has or has not changed. */
export type Subject = "The site" | "This server";

/** Ends a command early. `topic` names what is at fault, for callers that report on it. */
export class OutcomeError extends Error {
  constructor(
    readonly outcome: Outcome,
    message: string,
    readonly topic?: string,
  ) {
    super(message);
  }
}

export function invalid(message: string, topic?: string): OutcomeError {
  return new OutcomeError("invalid", message, topic);
}
