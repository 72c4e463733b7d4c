import { expect, test } from "vitest";
import { summarise } from "../results.ts";
import { evaluateTargets } from "./targets.ts";

const row = (fields, ...times) => ({ ...fields, samples: times.map((ms) => ({ ms })) });

function missesOf(rows) {
  const evaluated = evaluateTargets(summarise({ rows }));
  return evaluated.flatMap(({ missed }) => missed.map(({ value, limit }) => [value, limit]));
}

function publishing(times, subject = "pages", link = "relay") {
  const fields = { part: "publish", site: "docs", link, subject };
  return Object.entries(times).map(([tool, ms]) => row({ ...fields, tool }, 1, ms, 1e6));
}

const limitsMissed = (rows) => missesOf(rows).map(([, limit]) => limit);

test("a republish is held to the best usual peer, and to half of tuned rsync's time above the floor", () => {
  const peers = { floor: 400, "tuned-rsync": 1000, shipit: 1600, script: 3000 };
  expect(missesOf(publishing({ ...peers, pawl: 700 }))).toEqual([]);
  expect(limitsMissed(publishing({ ...peers, pawl: 1100 }))).toEqual([800, 700]);
  expect(limitsMissed(publishing({ ...peers, pawl: 700, baseline: 690 }))).toEqual([690]);
});

test("a first publish is held to tuned rsync, and one with no relay to Shipit", () => {
  const peers = { floor: 400, "tuned-rsync": 1000, shipit: 1600 };
  expect(limitsMissed(publishing({ ...peers, pawl: 1700 }, "first"))).toEqual([1000]);
  expect(limitsMissed(publishing({ ...peers, pawl: 1700 }, "pages", "direct"))).toEqual([1600]);
});

test("the click, five servers and a new preview are each held to their own peers", () => {
  const part = (name, ...rows) => rows.map(([fields, ms]) => row({ site: "docs", part: name, ...fields }, ms));
  const job = part("job", [{ tool: "prestage" }, 1600], [{ tool: "pawl" }, 9000], [{ tool: "script" }, 3000]);
  expect(missesOf(job)).toEqual([[1600, 1500]]);
  const five = (tool, ms) => [{ tool, servers: 5 }, ms];
  const one = [{ tool: "pawl", servers: 1 }, 800];
  const servers = part("servers", one, five("pawl", 1300), five("shipit", 2000), five("capistrano", 3000));
  expect(limitsMissed(servers)).toEqual([1200, 1000]);
  const fresh = (fields, ms) => [{ subject: "new", tool: "pawl", ...fields }, ms];
  const alone = fresh({ root: "alone" }, 1000);
  const previews = part("previews", alone, fresh({ root: "crowded" }, 1300), fresh({ tool: "tuned-rsync" }, 1800));
  expect(limitsMissed(previews)).toEqual([900, 1200]);
});

test("the lock is judged by its longest hold", () => {
  expect(missesOf([row({ part: "lock", site: "small", journal: "long" }, 10, 20, 60)])).toEqual([[60, 50]]);
});

test("what was not measured is not met", () => {
  const evaluated = evaluateTargets(summarise({ rows: publishing({ floor: 400, pawl: 500 }) }));
  expect(evaluated.flatMap(({ cases }) => cases)).toEqual([]);
});
