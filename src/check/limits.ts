/** The page and all that it names come from outside. */
export const limits = {
  pageBytes: 10e6,
  /** For the marker and the root's own files, of which the start is enough. Larger bodies cost their connection. */
  fileBytes: 100e3,
  assets: 20,
  /** For an asset or one of the root's files: without their answers there is still a verdict. */
  sideMilliseconds: 5000,
} as const;

export function sideSignal(visit: AbortSignal): AbortSignal {
  // AbortSignal.any would hold a timeout's signal weakly, and some versions of Node collect it before it fires.
  const timer = new AbortController();
  const expire = (): void => timer.abort(new DOMException("No answer in time", "TimeoutError"));
  setTimeout(expire, limits.sideMilliseconds).unref();
  return AbortSignal.any([visit, timer.signal]);
}
