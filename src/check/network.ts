import { errorText } from "../base/text.ts";
import type { Failure } from "./finding.ts";

/** The runner has no address of that family, or no way out for it. */
const noRoute: RegExp = /^(ENETUNREACH|EADDRNOTAVAIL|EAFNOSUPPORT|EPERM|EACCES)$/;
/** No connection came about. Only then does a browser try the other address family. */
const noConnection: RegExp = /^(ECONNREFUSED|EHOSTUNREACH|ETIMEDOUT)$/;

/** For a page that got no answer. `mayHaveCrashed` says that the release's own code had to give one. */
export function networkFailure(error: Error, { host }: URL, mayHaveCrashed: boolean): Failure {
  const code = String((error as NodeJS.ErrnoException).code ?? "");
  const text = errorText(error).trim() || code;
  const fail = (problem: string, mayRollBack: boolean, excuse?: Failure["excuse"]): Failure => ({
    check: "failed",
    problem,
    mayRollBack,
    excuse,
  });
  if (/^(ENOTFOUND|EAI_)/.test(code)) {
    return fail(`DNS lookup failed (${text}). Check the URL and the DNS record.`, false);
  }
  if (/CERT|TLS|SSL|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^EPROTO$/.test(code)) {
    const cure = "Check its certificate; for a private CA, use --check-ca.";
    return fail(`TLS failed with ${host} (${code}: ${text}). ${cure}`, false);
  }
  if (code.startsWith("Z_")) {
    return fail(
      `The page from ${host} is sent as gzip, and cannot be unpacked (${text}). Check the build's .gz files.`,
      true,
    );
  }
  if (error.name.endsWith("TimeoutError")) {
    const cure = "Check the firewall and any proxy, or raise --check-timeout.";
    return fail(`No answer in time from ${host}. ${cure}`, mayHaveCrashed, "no-answer");
  }
  const what = `No connection to ${host} (${text}).`;
  if (noRoute.test(code)) return fail(`${what} Check that the runner can reach that network.`, false, "no-route");
  const excuse = noConnection.test(code) ? "no-answer" : undefined;
  return fail(`${what} Check the URL, the web server and any proxy.`, mayHaveCrashed, excuse);
}
