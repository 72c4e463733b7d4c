import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, what = String(probe)) {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await probe();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Starts a program that listens on a loopback port or a socket's path, and waits until it does. */
export async function startDaemon(file, args, port) {
  const child = execa(file, args, { reject: false, stdin: "ignore", buffer: false });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${file} stopped: ${log}`);
    return accepts(port);
  }, `${file} to listen`);
  return {
    log: () => log,
    async stop() {
      child.kill();
      await once(child, "exit");
      child.stdout.destroy();
      child.stderr.destroy();
    },
  };
}

async function accepts(port) {
  const socket = typeof port === "string" ? connect(port) : connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
