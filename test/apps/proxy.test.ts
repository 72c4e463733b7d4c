import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listen } from "../rig/listener.ts";
import { ask, serveBlock, webBlocksOf } from "../rig/web-blocks.ts";
import { PAGE } from "./example.ts";

const blocks = webBlocksOf(PAGE).filter(({ heading }) => heading === "Node");

const app = () =>
  createServer(async (incoming, response) => {
    if (incoming.url === "/events")
      response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
    else response.setHeader("x-long", "a".repeat(9000)).end(`${(await buffer(incoming)).length}`);
  }).on("upgrade", (_, socket) => {
    socket.write("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n");
    socket.once("data", (data) => socket.end(data));
  });

test.each(blocks)("$server passes on an upload, long headers, events and a WebSocket", async ({ server, text }) => {
  const { port } = await listen(app());
  const web = await serveBlock({ server, text: text.replace("3000", port) }, { env: {} });
  for (const address of ["127.0.0.1", "::1"]) {
    const upload = await ask(web, "/", { address, method: "POST", body: Buffer.alloc(1_500_000) });
    expect(upload).toMatchObject({ status: 200, body: "1500000", "x-long": "a".repeat(9000) });
  }

  const [events] = await once(request(`${web.url}/events`).end(), "response");
  expect(String(await once(events, "data"))).toBe("data: 1\n\n");
  events.destroy();

  const headers = { connection: "Upgrade", upgrade: "websocket" };
  const [, socket] = await once(request(web.url, { headers }).end(), "upgrade");
  socket.write("ping");
  expect(String(await once(socket, "data"))).toBe("ping");
  socket.destroy();
});
