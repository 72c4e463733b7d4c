import { posix } from "node:path";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { type Host, parseHost, parseTarget } from "../connection/target.ts";
import type { Binding } from "../protocol/request.ts";
import { type Address, loginOf, resolveAddress, targetOf } from "./address.ts";
import type { Admin } from "./admin.ts";
import { type OwnedRoot, type Place, parseBinding, parsePlace, parseRoots, parseSystem, type System } from "./facts.ts";
import { fileNameFor } from "./file-name.ts";
import { hostKeyLine } from "./host-keys.ts";
import type { SetupOptions } from "./options.ts";
import { inspectWeb, type Web } from "./serve/facts.ts";

/** A target, before any login. */
export interface Destination {
  adminLogin: Host;
  /** The login of a job. */
  address: Address;
  typedRoot: string;
}

/** One target's server, as setup found it. */
export interface Machine extends System {
  admin: Admin;
  address: Address;
  user: string;
  /** An absolute path. */
  root: string;
  /** As a job needs it. */
  target: string;
  scriptPath: string;
  place: Place;
  authorizedKeys: string[];
  ownedRoots: OwnedRoot[];
  /** Whose root it is already. */
  binding: Binding;
  /** The lines that a job's known hosts need for this server and its jump host. */
  hostLines: string[];
  /** "." for the whole release. Undefined unless pawl has published the live one. */
  liveWebRoot: string | undefined;
  web: Web;
}

export async function resolveDestinations(options: SetupOptions): Promise<Destination[]> {
  if (options.connection.jump) parseHost(options.connection.jump, "jump host");
  const destinations = await Promise.all(options.targets.map((text: string) => resolveDestination(text, options)));
  const addresses = destinations.map(({ address }): Address => address);
  if (new Set(addresses.map(loginOf)).size < addresses.length) {
    throw invalid(
      "Two targets have the same user and server, and a key is restricted to one root there.\nSet each up alone, with its own --stream.",
    );
  }
  if (new Set(addresses.map(({ jump }) => jump && loginOf(jump))).size > 1) {
    throw invalid(
      "Your SSH settings give these targets different jump hosts, and a job has one for all.\nName it with --jump.",
    );
  }
  return destinations;
}

async function resolveDestination(text: string, { admin, connection: { jump } }: SetupOptions): Promise<Destination> {
  const { host, root } = parseTarget(text);
  if (!host) throw invalid("setup works over SSH, and the target is a local path.\nWrite it as deploy@HOST:/path.");
  const user = host.user ?? (await resolveAddress(host, jump)).user;
  if (user === "root" || !/^[a-z_][\w.-]{0,31}$/i.test(user)) {
    throw invalid(
      `Jobs cannot log in as ${quote(user)}.\nName an ordinary user in the target, as in deploy@${host.name}:/srv/site: setup makes it. Your own login goes in --admin.`,
    );
  }
  const adminLogin = { ...host, user: admin };
  return { adminLogin, address: { ...(await resolveAddress(adminLogin, jump)), user }, typedRoot: root };
}

/** Only reads. */
export async function inspectMachine({ address, typedRoot }: Destination, admin: Admin): Promise<Machine> {
  const { user, jump } = address;
  const system = parseSystem(await admin.run("inspect_system", user), user);
  const root = posix.resolve(system.home, typedRoot.replace(/^~\//, "./"));
  const scriptPath = `/usr/local/lib/pawl/${fileNameFor(root)}`;
  const place = parsePlace(await admin.run("inspect_place", root, scriptPath));
  const own = system.account ? await admin.run("inspect_user", user, root) : {};
  return {
    ...system,
    admin,
    address,
    user,
    root,
    target: targetOf(address, root),
    scriptPath,
    place,
    authorizedKeys: own.authorized_keys?.split("\n").map((line: string): string => line.trim()) ?? [],
    ownedRoots: parseRoots(own),
    binding: parseBinding(own),
    hostLines: [await hostKeyLine(address, system.hostKeys), ...(jump ? [await hostKeyLine(jump)] : [])],
    liveWebRoot: own.live_web_root || undefined,
    web: await inspectWeb(admin, root),
  };
}
