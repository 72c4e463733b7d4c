/** The data in one segment, on Ethernet with TCP's timestamps. */
export const SEGMENT = 1448;
const INITIAL = 10 * SEGMENT;

/**
 * One sender's congestion window, as Linux keeps it when nothing is lost. It starts at ten segments, and grows by what
 * is acknowledged, up to twice what the sender has had in flight. Each timeout that it lies idle halves it.
 */
export function slowStart(roundTripMs) {
  const timeoutMs = 200 + roundTripMs;
  let [size, inFlight, mostInFlight, lastSentAt] = [INITIAL, 0, 0, 0];
  return {
    /** Puts as many of `wanted` bytes in flight as there is room for at the time `now`, and says how many. */
    take(wanted, now) {
      const halvings = inFlight === 0 ? Math.floor((now - lastSentAt) / timeoutMs) : 0;
      if (halvings > 0) [size, mostInFlight] = [Math.max(INITIAL, Math.floor(size / 2 ** halvings)), 0];
      const length = Math.min(wanted, size - inFlight);
      inFlight += length;
      mostInFlight = Math.max(mostInFlight, inFlight);
      lastSentAt = now;
      return length;
    },
    acknowledge(length) {
      inFlight -= length;
      size = Math.max(size, Math.min(size + length, 2 * mostInFlight));
    },
  };
}
