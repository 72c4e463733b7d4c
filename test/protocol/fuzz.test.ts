import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry } from "../../src/protocol/journal.ts";
import { makeSite } from "../rig/pawl.ts";
import { archiveOf, digestOfEntries, file, installScript, rawRequest, sendRaw } from "../rig/raw-client.ts";
import { snapshot } from "../rig/snapshot.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const words = [
  "\0",
  "\n",
  '"',
  "\\",
  "=",
  "../",
  "*",
  "-",
  "08",
  "9".repeat(20),
  "$(>../ran)",
  "a[$(>../ran)]",
  "\xff",
];
const edit = fc.record({ at: fc.nat(9999), remove: fc.nat(3), insert: fc.constantFrom("", "\x01", ...words) });
/** The same lists of edits on every run. */
const samples = (count) =>
  fc.sample(fc.noBias(fc.array(edit, { minLength: 1, maxLength: 2 })), { seed: 1, numRuns: count });

function mutate(original, edits) {
  let text = Buffer.from(original).toString("latin1");
  for (const { at, remove, insert } of edits) {
    const start = Math.floor((text.length * at) / 10_000);
    text = text.slice(0, start) + insert + text.slice(start + remove);
  }
  return Buffer.from(text, "latin1");
}

/** A root with two releases, and a way to send it bytes that fails on a crash or on any write outside. */
async function arrange() {
  const site = await makeSite();
  await site.publish(1);
  await site.publish(2);
  writeTree(site.dir, { outside: "x" });
  const script = await installScript();
  const outside = async () => (await snapshot(site.dir)).filter((line) => !line.startsWith(site.root));
  const before = await outside();
  const send = async (...parts) => {
    const { replies, stderr, exitCode } = await sendRaw(script, site.root, ...parts);
    const sent = JSON.stringify(parts.map(String));
    expect(stderr, sent).not.toMatch(/pawl-server: line \d+/);
    expect(replies, sent).not.toContain(undefined);
    expect(exitCode, sent).toBe(replies.at(-1)?.fatal ? 1 : 0);
    return replies;
  };
  return { site, send, expectNothingOutside: async () => expect(await outside()).toEqual(before) };
}

test("mangled requests get an outcome, and leave the root settled and its journal readable", async () => {
  const { site, send, expectNothingOutside } = await arrange();
  const content = [file("index.html", "new")];
  const publish = { command: "publish", pipeline: 3, digest: digestOfEntries(content), upload: true, ref: "main" };
  const requests = [
    Buffer.concat([Buffer.from(rawRequest(publish)), archiveOf([]), archiveOf(content)]),
    rawRequest({ command: "rollback", expect: "2", to: "1", reason: "a reason of some length", page: "index.html" }),
    rawRequest({ command: "freeze", reason: "a reason of some length", who: "someone or other" }),
    rawRequest({ command: "checked", release: "2-abcdef01", check: "failed", problem: "a problem of some length" }),
    rawRequest({ command: "history", limit: 10 }),
  ];
  const outcomes = new Set();
  for (const [index, edits] of samples(100).entries()) {
    const [reply] = await send(mutate(requests[index % requests.length], edits));
    outcomes.add(reply?.outcome);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["done", "failed"]));
  expect(await site.run("verify")).toMatchObject({ outcome: "done", state: "settled" });
  const lines = readFileSync(site.path("journal.jsonl"), "utf8").trimEnd().split("\n");
  expect(lines.map(parseEntry)).not.toContain(undefined);
  await expectNothingOutside();
});

test("a request that lacks fields gets an outcome, and without an operation id it changes nothing", async () => {
  const { site, send } = await arrange();
  const before = await snapshot(site.dir);
  const fields = { op: undefined, pipeline: 9, reason: "r", expect: "2", mode: "keep" };
  const commands =
    "survey stage publish rollback init recover reset freeze approve resolve checked status verify doctor";
  const none = { op: undefined, lock_timeout: undefined, hook_timeout: undefined, keep: undefined };
  for (const command of commands.split(" ")) {
    for (const request of [none, fields, { ...fields, dry_run: true }]) {
      expect(await send(rawRequest({ command, ...request })), command).toHaveLength(1);
    }
  }
  expect(await snapshot(site.dir)).toEqual(before);
});

test("a mangled journal never lets an old pipeline in", async () => {
  const { site, send, expectNothingOutside } = await arrange();
  const lines = readFileSync(site.path("journal.jsonl"), "utf8").split(/(?<=\n)/);
  const live = site.live();
  const outcomes = new Set();
  for (const edits of samples(40)) {
    const last = mutate(lines.at(-1), edits);
    writeFileSync(site.path("journal.jsonl"), Buffer.concat([Buffer.from(lines.slice(0, -1).join("")), last]));
    const replies = await send(rawRequest({ command: "status" }), rawRequest({ command: "publish", pipeline: 1 }));
    outcomes.add(replies[1].outcome);
    expect([site.live(), readFileSync(site.path("max-generation"), "utf8")], String(last)).toEqual([live, "2\n"]);
  }
  expect([...outcomes].sort()).toEqual(["blocked", "stale-rejected"]);
  expect(await site.run("history")).toMatchObject({ outcome: "done" });
  expect(site.page()).toBe("page 2");
  await expectNothingOutside();
});

test("a mangled manifest of the live release does not spoil the next one", async () => {
  const site = await makeSite();
  const treeOf = (id) => ({
    "index.html": `page ${id}`,
    "a/kept": "kept",
    tool: { executable: "x" },
    to: { link: "a" },
  });
  await site.publish(1, treeOf(1));
  for (const [index, edits] of samples(8).entries()) {
    const path = site.path(".pawl/meta", `${site.live()}.meta`, "manifest");
    const mangled = mutate(readFileSync(path), edits);
    writeFileSync(path, mangled);
    if (index % 2) writeFileSync(`${path}.gz`, gzipSync(mangled));
    const result = await site.publish(index + 2, treeOf(index + 2));
    expect(result, JSON.stringify(edits)).toMatchObject({ outcome: "accepted" });
    expect(readTree(site.path("current"))).toEqual(treeOf(index + 2));
  }
});
