import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { startRelay } from "./relay.ts";
import { SEGMENT, slowStart } from "./slow-start.ts";

async function relayedEcho(options) {
  const echo = createServer({ allowHalfOpen: true }, (socket) => socket.on("error", () => {}).pipe(socket));
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const relay = await startRelay(echo.address().port, options);
  onTestFinished(async () => {
    await relay.stop();
    echo.close();
  });
  return { relay, open: () => connect(relay.port, "127.0.0.1") };
}

test("the first reply takes two round trips, and the next one", async () => {
  const socket = (await relayedEcho({ roundTripMs: 400 })).open();
  for (const trips of [2, 1]) {
    const start = performance.now();
    socket.write("ping");
    await once(socket, "data");
    expect(performance.now() - start).toBeGreaterThan(trips * 400 - 5);
    expect(performance.now() - start).toBeLessThan((trips + 0.5) * 400);
  }
});

test("each connection starts with ten segments, and doubles them with every round trip", async () => {
  const { open } = await relayedEcho({ roundTripMs: 400, megabitsPerSecond: 1000 });
  const segmentsByTrip = async () => {
    const flights = [];
    let first = null;
    for await (const chunk of open().end(Buffer.alloc(100 * SEGMENT))) {
      first ??= performance.now();
      const trip = Math.round((performance.now() - first) / 400);
      flights[trip] = (flights[trip] ?? 0) + chunk.length;
    }
    return flights.map((bytes) => bytes / SEGMENT);
  };
  expect(await segmentsByTrip()).toEqual([10, 20, 40, 30]);
  expect(await segmentsByTrip()).toEqual([10, 20, 40, 30]);
});

test("a window grows only when it is used, and shrinks when it is idle", () => {
  const window = slowStart(40);
  const flight = (segments, now) => {
    const length = window.take(segments * SEGMENT, now);
    window.acknowledge(length);
    return length / SEGMENT;
  };
  expect([0, 40, 80].map((now) => flight(4, now))).toEqual([4, 4, 4]);
  expect([120, 160, 200, 500, 5000].map((now) => flight(1000, now))).toEqual([10, 20, 40, 40, 10]);
});

test("connections share the bandwidth, and every byte arrives and is counted", async () => {
  const { relay, open } = await relayedEcho({ roundTripMs: 0, megabitsPerSecond: 80 });
  const data = randomBytes(3e6);
  const start = performance.now();
  const echoes = await Promise.all([open(), open()].map((socket) => buffer(socket.end(data))));
  expect(performance.now() - start).toBeGreaterThan(595);
  expect(echoes.map((echo) => echo.equals(data))).toEqual([true, true]);
  expect(relay.bytes()).toEqual({ sent: 6e6, received: 6e6 });
});

test("a cut ends open connections and admits new ones", async () => {
  const { relay, open } = await relayedEcho();
  const socket = open();
  socket.write("ping");
  await once(socket, "data");
  relay.cut();
  await once(socket, "close");
  expect(String(await buffer(open().end("again")))).toBe("again");
});
