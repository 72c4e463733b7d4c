import { rootCertificates } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";

/** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY, and trusts `ca` beside the usual authorities. */
export function createAgent(ca: string | undefined): Dispatcher {
  const tls = ca ? { ca: [...rootCertificates, ca] } : {};
  return new EnvHttpProxyAgent({
    httpProxy: proxyFrom("HTTP_PROXY"),
    httpsProxy: proxyFrom("HTTPS_PROXY"),
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
    proxyTunnel: false,
    // A request's own time limit does not reach the opening of a tunnel.
    clientFactory: (origin: URL, options: object): Pool => new Pool(origin, { ...options, headersTimeout: 10_000 }),
  });
}

/** As for curl, the scheme may be left out. The value may hold a password, so it is never quoted. */
function proxyFrom(name: string): string | undefined {
  const value = (process.env[name.toLowerCase()] ?? process.env[name])?.trim();
  const url = value && !value.includes("://") ? `http://${value}` : value;
  if (url && !URL.canParse(url)) throw new Error(`${name} is not a URL`);
  return url;
}
