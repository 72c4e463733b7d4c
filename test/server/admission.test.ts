import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { snapshot } from "../rig/snapshot.ts";

test("numbers compare as numbers, up to 15 digits", async () => {
  const site = await makeSite();
  const ids = [99, 100, 99, 2 ** 31, 2 ** 32 + 5, 6, 999_999_999_999_999, 999_999_999_999_998];
  const codes = [];
  for (const id of ids) codes.push((await site.publish(id)).exitCode);
  expect(codes).toEqual([0, 0, 80, 0, 0, 80, 0, 80]);
  expect(readFileSync(site.path("max-generation"), "utf8")).toBe("999999999999999\n");
});

test("anything else is not a pipeline id", async () => {
  const site = await makeSite();
  const before = await snapshot(site.root);
  for (const id of ["0", "0102", "1e3", "10.5", "9223372036854775808", "1 2"]) {
    expect(await site.publish(id), id).toMatchObject({ outcome: "invalid", exitCode: 2 });
  }
  expect(await snapshot(site.root)).toEqual(before);
});

test("a rebuild of an accepted id needs a new pipeline", async () => {
  const site = await makeSite();
  await site.publish(102);
  const result = await site.publish(102, { "index.html": "rebuilt" });
  expect(result).toMatchObject({ outcome: "stale-rejected", message: expect.stringContaining("new pipeline") });
  expect(site.page()).toBe("page 102");
});

test("a missing, empty or garbled counter is never read as zero", async () => {
  const site = await makeSite();
  await site.publish(102);
  const counter = site.path("max-generation");
  for (const content of [undefined, "", "\0\0\0\0", "abc\n", "-1\n", "1\n02\n", "0102\n", `${2n ** 63n}\n`]) {
    if (content === undefined) rmSync(counter);
    else writeFileSync(counter, content);
    const result = await site.publish(101);
    expect(result, content).toMatchObject({ outcome: "blocked", state: "uninitialised", exitCode: 82 });
    expect(result.message).toMatch(/counter +missing or unreadable/);
  }
  expect(await site.run("init")).toMatchObject({ outcome: "done", generation: 102 });
  expect((await site.publish(101)).outcome).toBe("stale-rejected");
});

test("a counter that is behind blocks, with the facts", async () => {
  const site = await makeSite();
  const { release } = await site.publish(102);
  writeFileSync(site.path("max-generation"), "100\n");
  const result = await site.publish(101);
  expect(result).toMatchObject({ outcome: "blocked", state: "foreign" });
  expect(result.message).toMatch(new RegExp(`journal +${release} live, generation 102\n.*\n +counter +100\n`));
  expect(await site.run("recover", "--keep", "--reason", "test")).toMatchObject({ generation: 102 });
});

test.for(["--project", "--stream"])("a request with another %s is refused", async (flag) => {
  const site = await makeSite();
  await site.publish(101);
  await site.publish(102);
  const results = [
    await site.publish(900, undefined, flag, "other"),
    await site.rollback(102, flag, "other"),
    await site.run("freeze", "--reason", "test", flag, "other"),
    await site.run("init", flag, "other"),
  ];
  for (const result of results) expect(result).toMatchObject({ outcome: "refused", cause: "binding", generation: 102 });
  expect(site.page()).toBe("page 102");
});

test("a root of a later format is refused by name, and left alone", async () => {
  const site = await makeSite({ env: { PAWL_REASON: "test" } });
  writeFileSync(site.path(".pawl/format"), "4\n");
  const before = await snapshot(site.root);
  const results = await Promise.all([site.publish(1), site.run("init"), site.run("freeze"), site.run("status")]);
  for (const result of results) {
    expect(result).toMatchObject({ outcome: "refused", message: expect.stringContaining("format 4") });
  }
  expect(await snapshot(site.root)).toEqual(before);
});

describe("a frozen root", () => {
  test("admits only the pipeline that was approved last, and stays frozen", async () => {
    const site = await makeSite();
    await site.publish(101);
    await site.run("freeze", "--reason", "Sale week");
    expect(await site.publish(102)).toMatchObject({ exitCode: 81, message: expect.stringContaining("Sale week") });
    await site.run("approve", 102);
    await site.run("approve", 103);
    expect((await site.publish(102)).outcome).toBe("refused");
    expect((await site.publish(103)).outcome).toBe("accepted");
    expect((await site.publish(104)).outcome).toBe("refused");
    expect((await site.publish(102)).outcome).toBe("stale-rejected");
    expect((await site.rollback(103)).outcome).toBe("rolled-back");
    await site.run("unfreeze");
    expect((await site.publish(104)).outcome).toBe("accepted");
  });

  test("forgets its approval when it is frozen again, and takes no stale one", async () => {
    const site = await makeSite({ env: { PAWL_REASON: "test" } });
    await site.publish(101);
    expect((await site.run("approve", 102)).outcome).toBe("done");
    await site.run("freeze");
    expect((await site.publish(102)).outcome).toBe("refused");
    expect(await site.run("approve", 101)).toMatchObject({ outcome: "refused", cause: "stale-approval" });
    await site.run("approve", 102);
    expect(await site.run("status")).toMatchObject({ frozen: true, approved: 102 });
    await site.run("freeze");
    expect((await site.publish(102)).outcome).toBe("refused");
  });
});
