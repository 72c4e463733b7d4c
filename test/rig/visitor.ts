import { X509Certificate } from "node:crypto";

// curl writes the body to stdout, and these three to stderr.
const facts = "%{stderr}%{json}\n\n%{header_json}\n\n%{certs}";

/**
 * Asks `url` from an enclosure's network, trusting the certificates in the file `trusted`, and follows no redirect.
 * `family` is 4 or 6, and `curl` has more of curl's arguments. It throws if there is no answer, or TLS fails.
 */
export async function visit({ start }, trusted, url, { family, headers = {}, curl = [] } = {}) {
  const given = Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}: ${value}`]);
  const how = ["--disable", "--silent", "--show-error", "--globoff", "--path-as-is", "--max-time", "100"];
  const { stdout: bytes, stderr } = await start(
    ["curl", ...how, "--cacert", trusted, ...(family ? [`-${family}`] : []), ...given, ...curl, "-w", facts, url],
    { encoding: "buffer", stripFinalNewline: false },
  );
  const [transfer, received, ...certificates] = Buffer.from(stderr).toString().split("\n\n");
  const { http_code, http_version, remote_ip } = JSON.parse(transfer);
  const [leaf] = /-----BEGIN.*?END CERTIFICATE-----/s.exec(certificates.join("\n")) ?? [];
  return {
    status: http_code,
    headers: Object.fromEntries(Object.entries(JSON.parse(received)).map(([name, all]) => [name, all.join(", ")])),
    body: Buffer.from(bytes).toString(),
    bytes,
    httpVersion: http_version,
    address: remote_ip,
    serial: leaf && new X509Certificate(leaf).serialNumber,
  };
}
