import { Progress } from "../base/progress.ts";
import type { Route } from "../connection/launch.ts";
import type { Fleet } from "./fleet.ts";
import type { ConnectionOptions, Server } from "./server.ts";

// By default sshd starts to drop connections when ten have not logged in, and a jump host sees those of all servers.
const loginsAtOnce: number = 8;

/** The servers that one run of pawl has opened. */
export class Servers {
  private readonly opened: Server[] = [];

  get mayHaveChanged(): boolean {
    return this.opened.some((server: Server): boolean => server.mayHaveChanged);
  }

  async open(targets: readonly string[], options: ConnectionOptions): Promise<Fleet> {
    // Loaded on demand, for the commands that need no server.
    const { Server } = await import("./server.ts");
    const { Fleet, namedTwice } = await import("./fleet.ts");
    const { default: pLimit } = await import("p-limit");
    const shared = { progress: new Progress("Uploading"), logins: pLimit(loginsAtOnce) };
    const servers = targets.map((target: string): Server => new Server(target, options, shared));
    for (const server of servers) {
      const first = servers.find(({ route }: Server): boolean => placeOf(route) === placeOf(server.route));
      if (first && first !== server) throw namedTwice(first, server);
      if (servers.length > 1) server.nameAmongSeveral(shortestName(server, servers));
    }
    this.opened.push(...servers);
    return new Fleet(servers);
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.map((server: Server): Promise<void> => server.close()));
  }
}

function hostOf({ host }: Route): string | undefined {
  return host && (host.port ? `${host.name}:${host.port}` : host.name);
}

/** A path below the home is another for each user. */
function placeOf({ host, root }: Route): string {
  const user = root.startsWith("/") ? "" : host?.user;
  return JSON.stringify([host?.name.toLowerCase(), host?.port ?? 22, user, root.replace(/^~\/|\/+$/g, "")]);
}

function shortestName({ route, target }: Server, servers: readonly Server[]): string {
  const host = hostOf(route);
  return host && servers.filter((other: Server): boolean => hostOf(other.route) === host).length === 1 ? host : target;
}
