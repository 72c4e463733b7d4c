import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";

test("the benchmark loads, with all that it takes from the tests' rigs", async () => {
  const { stdout } = await execa("tsx", [join(import.meta.dirname, "main.ts"), "--help"], { preferLocal: true });
  expect(stdout).toContain("--baseline");
});
