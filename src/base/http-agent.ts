import { rootCertificates } from "node:tls";
import { setFlagsFromString } from "node:v8";
import { type buildConnector, type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { proxyFrom } from "./proxy.ts";

// undici's parser is WebAssembly. V8 would optimise it in the background, and Node cannot exit until that has ended.
setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");

/** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY. `connect` opens the connections that pass through no proxy. */
export function createAgent(ca: string | undefined, connect?: buildConnector.connector): Dispatcher {
  const tls = trusting(ca);
  return new EnvHttpProxyAgent({
    httpProxy: proxyFrom("HTTP_PROXY"),
    httpsProxy: proxyFrom("HTTPS_PROXY"),
    connect: connect ?? tls,
    requestTls: tls,
    proxyTls: tls,
    proxyTunnel: false,
    // A request's own time limit does not reach the opening of a tunnel.
    clientFactory: (origin: URL, options: object): Pool => new Pool(origin, { ...options, headersTimeout: 10_000 }),
  });
}

/** The TLS options that trust `ca` beside the usual authorities. */
export function trusting(ca: string | undefined): { ca?: string[] } {
  return ca ? { ca: [...rootCertificates, ca] } : {};
}
