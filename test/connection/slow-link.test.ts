import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { forward, listen } from "../rig/listener.ts";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { startRelay } from "../rig/relay.ts";

/** A site behind a slow link. `stall` stops all traffic, and closes nothing. */
async function makeDistantSite(megabitsPerSecond) {
  const site = await makeLiveSite({ ssh: true });
  const upstreams = [];
  const link = await listen(createServer((socket) => upstreams.push(forward(socket, site.sshd.port))));
  const stall = () => {
    for (const socket of [...link.sockets, ...upstreams]) socket.unpipe();
  };
  const relay = await startRelay(link.port, { megabitsPerSecond });
  onTestFinished(() => relay.stop());
  site.sshd.trustPort(relay.port);
  site.env.PAWL_TARGET = site.env.PAWL_TARGET.replace(`:${site.sshd.port}/`, `:${relay.port}/`);
  return { site, relay, stall };
}

test.for([
  { bytes: 3e6, megabitsPerSecond: 1 },
  { bytes: 5e5, megabitsPerSecond: 0.256 },
])(
  "$bytes bytes arrive at $megabitsPerSecond Mbit/s, though ssh's keepalives queue behind them",
  async ({ bytes, megabitsPerSecond }) => {
    const { site } = await makeDistantSite(megabitsPerSecond);
    const video = randomBytes(bytes);
    await site.ship(1, { video }, "--connect-timeout", 2);
    expect(readFileSync(site.path("current/video")).equals(video)).toBe(true);
  },
);

test("a slow link that dies during the upload is ended by ssh, whose limit is the shorter", async () => {
  const { site, relay, stall } = await makeDistantSite(1);
  const publishing = site.publish(1, app(1, { video: randomBytes(8e6) }), "--connect-timeout", 2);
  await until(() => relay.bytes().sent > 1.5e6);
  stall();
  const { message } = await expectOutcome("failed", publishing);
  expect(message).toMatch(
    /lost during the upload\.\n {2}\| Timeout, server \S+ not responding\.\s+The site did not change/,
  );
  expect(site.live()).toBeUndefined();
});
