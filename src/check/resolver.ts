import dns, { type LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";
import { promisify } from "node:util";

export type Family = 4 | 6;

/** Looks each host up once for both address families. A proxy does its own look-ups, so none of those come here. */
export class Resolver {
  hasFoundBoth: boolean = false;
  private announceBoth: () => void = (): void => {};
  /** Resolves once a host has turned out to have both families. */
  readonly foundBoth: Promise<void> = new Promise((resolve: () => void): void => {
    this.announceBoth = resolve;
  });
  private readonly hosts: Map<string, Promise<LookupAddress[]>> = new Map();

  /** Gives a host's addresses of that family, or the others if it has none. */
  preferring(family: Family): LookupFunction {
    return (host, _options, callback): void => {
      this.addressesOf(host).then(
        (all: LookupAddress[]): void => {
          const own = all.filter((address: LookupAddress): boolean => address.family === family);
          callback(null, own.length > 0 ? own : all);
        },
        (error: Error): void => callback(error, []),
      );
    };
  }

  private async addressesOf(host: string): Promise<LookupAddress[]> {
    const asking = this.hosts.get(host) ?? promisify(dns.lookup)(host, { all: true });
    this.hosts.set(host, asking);
    asking.catch((): boolean => this.hosts.delete(host));
    const all = await asking;
    this.hasFoundBoth ||= new Set(all.map(({ family }: LookupAddress): number => family)).size > 1;
    if (this.hasFoundBoth) this.announceBoth();
    return all;
  }
}
