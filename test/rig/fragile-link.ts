import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * A link to a loopback port that can fail. `cut` drops its connections, and `isDown` refuses new ones.
 * `turns` counts how often the direction of the traffic has changed. `beforeTurn` is called with each new count, and
 * if it gives true the packet is lost.
 */
export async function startFragileLink(to) {
  const sockets = new Set();
  const link = {
    isDown: false,
    turns: 0,
    beforeTurn: () => false,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  let lastSource = null;
  const carry = (source, sink) => {
    sockets.add(source);
    source.on("data", (packet) => {
      const isLost = source !== lastSource && link.beforeTurn(++link.turns);
      lastSource = source;
      if (!isLost) sink.write(packet);
    });
    source.on("error", () => {}).on("close", () => sink.destroySoon());
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (link.isDown) return client.destroy();
    const upstream = connect({ host: "127.0.0.1", port: to, noDelay: true });
    carry(client, upstream);
    carry(upstream, client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    link.cut();
    server.close();
  });
  /** The connection drops in place of that turn's first packet. */
  const cutAt = (turn) => {
    link.turns = 0;
    link.beforeTurn = (count) => {
      if (count === turn) link.cut();
      return count === turn;
    };
  };
  return Object.assign(link, { port: server.address().port, cutAt });
}
