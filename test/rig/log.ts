import { expect } from "vitest";

/** The records of `--log-format json`. Every line must be one. */
export function recordsOf(stderr) {
  const records = stderr.split("\n").map((line) => JSON.parse(line));
  for (const record of records) {
    expect(record).toMatchObject({
      level: expect.stringMatching(/^(info|warn|error)$/),
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      message: expect.any(String),
      event: expect.stringMatching(/^[a-z-]+$/),
    });
  }
  return records;
}
