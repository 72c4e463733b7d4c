import { once } from "node:events";
import { connect, createServer } from "node:net";
import { slowStart } from "./slow-start.ts";

/** How far a sender may run ahead of the link. Without a limit it would never feel the pace. */
const QUEUE_BYTES = 2 ** 20;

/**
 * A slow link to the loopback port `to`. All connections share each direction's bandwidth, and each pays a round trip
 * for TCP's handshake and has its own slow start. There is no loss.
 */
export async function startRelay(to, { roundTripMs = 40, megabitsPerSecond = 100 } = {}) {
  const newLane = () => ({ delay: roundTripMs / 2, bytesPerMs: megabitsPerSecond * 125, freeAt: 0, bytes: 0 });
  const [up, down] = [newLane(), newLane()];
  const sockets = new Set();
  const options = { allowHalfOpen: true, noDelay: true };
  const track = (socket) => {
    sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket));
  };
  const server = createServer(options, (client) => {
    track(client);
    // The client may send after one round trip. The server hears of the connection half a trip later.
    const connectedAt = performance.now() + roundTripMs;
    setTimeout(() => {
      if (client.destroyed) return;
      const upstream = track(connect({ ...options, host: "127.0.0.1", port: to }));
      carry(client, upstream, up, client.readableLength > 0 ? connectedAt : undefined);
      carry(upstream, client, down);
    }, roundTripMs * 1.5);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    /** Totals so far, as the clients see them. */
    bytes: () => ({ sent: up.bytes, received: down.bytes }),
    /** Drops every open connection, with whatever is on its way. New ones are still accepted. */
    cut,
    async stop() {
      cut();
      await once(server.close(), "close");
    },
  };
}

/** Moves bytes one way. `waitingSince` is when the bytes that `source` already holds could first have left. */
function carry(source, sink, lane, waitingSince) {
  const window = slowStart(2 * lane.delay);
  // Bytes wait for room in the window, fly, and are then acknowledged. Each list is in order of time.
  const [waiting, flying, acknowledgements] = [[], [], []];
  let queuedBytes = 0;
  let timer = null;

  const send = (bytes, arrive) => {
    waiting.push({ bytes, arrive, since: waitingSince ?? performance.now() });
    waitingSince = undefined;
    lane.bytes += bytes.length;
    queuedBytes += bytes.length;
    launch(0);
    pump();
  };

  const launch = (roomSince) => {
    while (waiting.length > 0) {
      const [next] = waiting;
      const at = Math.max(next.since, roomSince);
      const length = window.take(next.bytes.length, at);
      if (length === 0 && next.bytes.length > 0) return;
      lane.freeAt = Math.max(lane.freeAt, at) + length / lane.bytesPerMs;
      flying.push({ bytes: next.bytes.subarray(0, length), arrive: next.arrive, due: lane.freeAt + lane.delay });
      next.bytes = next.bytes.subarray(length);
      if (next.bytes.length === 0) waiting.shift();
    }
  };

  const pump = () => {
    while (isDue(flying[0])) {
      const { bytes, arrive, due } = flying.shift();
      queuedBytes -= bytes.length;
      acknowledgements.push({ length: bytes.length, due: due + lane.delay });
      if (!sink.destroyed) arrive(bytes);
    }
    while (isDue(acknowledgements[0])) {
      const { length, due } = acknowledgements.shift();
      window.acknowledge(length);
      launch(due);
    }
    if (queuedBytes + sink.writableLength > QUEUE_BYTES && !sink.destroyed) source.pause();
    else source.resume();
    clearTimeout(timer);
    const next = Math.min(flying[0]?.due ?? Infinity, acknowledgements[0]?.due ?? Infinity);
    if (next < Infinity) timer = setTimeout(pump, Math.max(0, Math.round(next - performance.now())));
  };

  source.on("data", (chunk) => send(chunk, (bytes) => sink.write(bytes)));
  source.on("end", () => send(Buffer.alloc(0), () => sink.end()));
  source.on("close", () => send(Buffer.alloc(0), () => sink.destroySoon()));
  sink.on("drain", pump);
}

/** Timers count whole milliseconds. Taking the nearest one keeps the mean delay right. */
function isDue(event) {
  return event !== undefined && event.due - performance.now() < 0.5;
}
