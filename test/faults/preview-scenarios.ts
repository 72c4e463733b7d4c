import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { makePreviews } from "../rig/previews.ts";
import { ask, record } from "../rig/script.ts";
import { snapshot } from "../rig/snapshot-root.ts";
import { readTree } from "../rig/tree.ts";

const build = (id) => ({ "index.html": `page ${id}`, "css/site.css": "the same in every release" });

/** Pipeline 102 is struck. Whatever it leaves, its retry must work with no operator, and so must the other kind of job. */
export const previewScenarios = {
  "a preview's first publish": { setUp: () => setUpPreview("publish", "remove") },
  "a preview's removal": { setUp: () => setUpPreview("remove", "publish") },
};

async function setUpPreview(struck, other) {
  const root = await makePreviews();
  const [preview, neighbour] = ["mr-1", "neighbour"].map(root.preview);
  await neighbour.publish(100, build(100));
  if (struck === "remove") await preview.publish(101, build(101));
  const rewind = snapshot(root);
  const command = struck === "publish" ? ["publish", root.build(build(102))] : ["remove"];
  const input = await record(root, [...command, "--preview", "mr-1", "--pipeline-id", 102]);
  const goal = preview.live();
  rewind();

  const treeOf = ({ path }) => (existsSync(path("current")) ? readTree(path("current/")) : undefined);
  const expectToWork = {
    async publish(id) {
      expect(await preview.publish(id, build(id))).toMatchObject({ exitCode: 0, state: "settled", generation: id });
      expect(treeOf(preview)).toEqual(build(id));
    },
    async remove(pipeline) {
      const [reply] = await ask(root, { command: "remove", preview: "mr-1", pipeline });
      expect(reply).toMatchObject({ outcome: "done", state: "settled", generation: `${pipeline}` });
      expect([treeOf(preview), preview.holdings()]).toEqual([undefined, []]);
    },
  };

  const proved = new Set();
  const expectRecoverable = async () => {
    expect([undefined, build(struck === "publish" ? 102 : 101)]).toContainEqual(treeOf(preview));
    expect(treeOf(neighbour)).toEqual(build(100));
    const [{ state }] = await ask(root, { command: "status", preview: "mr-1" });
    const shape = shapeOf(preview);
    if (proved.has(shape)) return state;
    proved.add(shape);
    if (state !== "settled") {
      const again = snapshot(root);
      await expectToWork[other](103);
      again();
    }
    await expectToWork[struck](102);
    expect(treeOf(neighbour)).toEqual(build(100));
    return state;
  };
  return { site: { root: preview.path(), live: preview.live }, input, goal, rewind, expectRecoverable };
}

/** What the next job's decisions depend on, without what differs from run to run. */
function shapeOf({ path, live }) {
  const list = (name) =>
    existsSync(path(name)) && readdirSync(path(name)).map((entry) => entry.replace(/\.\w{8}\b/, ""));
  const lengthOf = (name) => existsSync(path(name)) && readFileSync(path(name)).length;
  const counter = existsSync(path("max-generation")) && readFileSync(path("max-generation"), "utf8");
  return JSON.stringify([
    live(),
    counter,
    ["journal.jsonl", "lease"].map(lengthOf),
    ["releases", ".pawl/meta"].map(list),
  ]);
}
