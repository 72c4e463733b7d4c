// releases.md, "Retention". Each function gives the releases that must `stay`, and those that must `go`.

const latest = (releases, count, key) => releases.toSorted((a, b) => b[key] - a[key]).slice(0, count);

/** Releases that have never been live, and could still be accepted. */
const waiting = (root) =>
  root.releases.filter((each) => each.isOnDisk && !each.wentLive && !each.isFromBeforeReset && each.id > root.counter);

/**
 * A staged release that could still be accepted stays. But of those that a publish asked for and that did not go live,
 * only the newest --keep-releases do. One is surely among the newest if it is so by its number and by its turn.
 */
function waitingThatStay(root, keep) {
  const asked = root.releases.filter((each) => each.isOnDisk && !each.wentLive && each.wasAskedFor);
  const isAmongNewest = (release) => ["id", "wasAskedFor"].every((key) => latest(asked, keep, key).includes(release));
  return waiting(root).filter((release) => !release.wasAskedFor || isAmongNewest(release));
}

/** Retention follows an accepted publish, so no other command takes a release that has been live. */
export function retentionOtherwise(root, keep) {
  const haveBeenLive = root.releases.filter((release) => release.isOnDisk && release.wentLive);
  return { stay: [...haveBeenLive, ...waitingThatStay(root, keep)] };
}

export function retentionAfterVeto(root, keep) {
  const vetoed = root.releases.filter((release) => release.wasVetoed && !release.wentLive);
  return { ...retentionOtherwise(root, keep), atMost: { count: keep, of: vetoed } };
}

/**
 * --keep-releases counts releases that have been live, with the live one. These always stay: the default rollback
 * target, the release that --rollback-unverified returns to, and adopted releases.
 */
export function retentionAfterPublish(root, keep, liveBefore) {
  const past = root.past.filter((release) => release.isOnDisk);
  const targets = root.undoTargets;
  const counted = past.filter((release) => !release.isAdopted);
  const stay = [
    root.live,
    ...past.slice(0, keep - 1),
    ...(targets.length === 1 ? targets : []),
    liveBefore,
    ...past.filter((release) => release.isAdopted),
    ...waitingThatStay(root, keep),
  ].filter((release) => release?.isOnDisk);
  const go = counted.slice(keep - 1).filter((each) => ![...stay, ...targets, past[0]].includes(each));
  return { stay, go };
}
