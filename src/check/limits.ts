/** The page and all that it names come from outside. */
export const limits = {
  pageBytes: 10e6,
  /** For the marker and the root's own files, of which the start is enough. Larger bodies cost their connection. */
  fileBytes: 100e3,
  assets: 20,
  /** Of an asset that claims to be HTML, to see whether it is. */
  assetBytes: 1000,
  /** For all but the page and the marker: without their answers there is still a verdict. */
  sideMilliseconds: 5000,
  /** For a silent address family, once the other is done. Browsers give up on it sooner. */
  familyMilliseconds: 500,
} as const;

export function sideSignal(visit: AbortSignal): AbortSignal {
  // AbortSignal.any would hold a timeout's signal weakly, and some versions of Node collect it before it fires.
  const timer = new AbortController();
  const expire = (): void => timer.abort(timeoutError());
  setTimeout(expire, limits.sideMilliseconds).unref();
  return AbortSignal.any([visit, timer.signal]);
}

export function timeoutError(): Error {
  return new DOMException("No answer in time", "TimeoutError");
}
