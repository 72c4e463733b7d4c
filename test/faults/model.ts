// What the manual says that a root holds, in the manual's words. model-rules.ts has what it says of each command, and
// model-retention.ts what it says of retention. Where the manual leaves a choice, the model allows each answer.

/** A release is the `page`, `shared` and `writable` that its pipeline uploads. An adopted one has the id "adopted". */
export class Release {
  /** The turn at which it last went live. After a lost journal, that is "forgotten". */
  wentLive = undefined;
  wasRolledBack = false;
  isFromBeforeReset = false;
  /** The turn at which a publish last asked for it in vain, and whether a hook vetoed that. */
  wasAskedFor = undefined;
  wasVetoed = false;
  /** The test reads these two from the disk. */
  isOnDisk = false;
  isAltered = false;

  constructor(id, { page, shared = false, writable = false }) {
    Object.assign(this, { id, page, shared, writable });
  }

  get isAdopted() {
    return this.id === "adopted";
  }

  /** Adopted releases and those from before a reset count as earlier. */
  isLaterThan(other) {
    const [era, otherEra] = [this, other].map((each) => (each.isAdopted ? 0 : each.isFromBeforeReset ? 1 : 2));
    return era === otherEra ? this.id > other.id : era > otherEra;
  }

  /** The same release over again has the same digest, web root, and shared and writable paths. */
  isSameAs(other) {
    return this.page === other.page && this.shared === other.shared && this.writable === other.writable;
  }

  /** The target is hashed first, unless it is adopted. Strays, own files, owners and modes never block it. */
  get canGoLive() {
    return this.isOnDisk && (this.isAdopted || !this.isAltered);
  }
}

export class Model {
  /** max-generation, or undefined. */
  counter = 0;
  /** What `current` leads to: a release, undefined, or "dangling". */
  link = undefined;
  /** The last completed switch, with the `open` one that began and has no result. Undefined if the journal is lost. */
  journal = { generation: 0, release: undefined, open: undefined };
  isFrozen = false;
  approved = undefined;
  releases = [];
  /** The rollback that made the last switch. */
  lastRollback = undefined;
  /** The default target that `status` names. The test holds it against `undoTargets`. */
  undoTarget = undefined;
  turn = 0;

  get live() {
    return this.link === "dangling" ? undefined : this.link;
  }

  /** runbook.md, "States". */
  get state() {
    // The counter is missing. It is never read as zero.
    if (this.counter === undefined) return "uninitialised";
    // Something else moved the link or the counter, the link dangles, or the journal is lost.
    if (!this.journalHas("release", this.link) || !this.journalHas("generation", this.counter)) return "foreign";
    // A switch began and has no result.
    if (this.journal.open) return "interrupted";
    // The link and the counter agree with the journal.
    return "settled";
  }

  journalHas(key, value) {
    return [this.journal, this.journal?.open].some((known) => known && known[key] === value);
  }

  /** `status` lists only the ways out that apply. */
  get waysOut() {
    // --finish completes the switch, and --keep stays on what is live.
    if (this.state === "interrupted") return ["finish", "keep"];
    if (this.state !== "foreign") return [];
    // --keep accepts what is live. --restore returns to the last completed switch.
    if (!this.journal?.release) return ["keep"];
    return this.link === "dangling" ? ["restore"] : ["keep", "restore"];
  }

  /** The evidence is the counter, the journal and the live release's number, unless that is from before a reset. */
  get evidence() {
    const numbers = [this.counter, this.journal?.generation, this.journal?.open?.generation, this.liveNumber];
    const known = numbers.filter((number) => number !== undefined);
    return known.length > 0 ? Math.max(...known) : undefined;
  }

  get liveNumber() {
    return this.live?.isAdopted || this.live?.isFromBeforeReset ? undefined : this.live?.id;
  }

  /** The other releases that have been live, latest first, as far as the journal knows them. */
  get past() {
    const known = this.releases.filter((release) => release !== this.live && typeof release.wentLive === "number");
    return known.sort((a, b) => b.wentLive - a.wentLive);
  }

  /** Each release records whether it has been live, so after a lost journal a rollback still reaches it. */
  get forgotten() {
    return this.releases.filter((each) => each !== this.live && each.wentLive === "forgotten" && each.isOnDisk);
  }

  /**
   * The default target is the release that was live most recently, skipping any that was rolled back. It is never a
   * later pipeline, nor the same release over again.
   *
   * That leaves one answer, but for two cases. After a lost journal, any forgotten release may be the latest. And if
   * the target has been retired, there may be none, which is `undefined`, or the next may take its place.
   */
  get undoTargets() {
    const { live } = this;
    if (!live) return [undefined];
    const rolledBack = [...this.past, ...this.forgotten].filter(({ wasRolledBack }) => wasRolledBack);
    const wellKnown = rolledBack.filter((release) => release.isOnDisk && this.past.includes(release));
    return [...new Set([rolledBack, wellKnown].flatMap((known) => this.undoTargetsGiven(known)))];
  }

  /** Nor is it the same release as one that was rolled back after it. One that is retired or forgotten may not count. */
  undoTargetsGiven(rolledBack) {
    const { live, past } = this;
    const isRejected = (release) =>
      rolledBack.some(
        (other) =>
          other.isSameAs(release) && (!past.includes(release) || past.slice(0, past.indexOf(release)).includes(other)),
      );
    const fits = (release) =>
      !release.wasRolledBack && !release.isLaterThan(live) && !release.isSameAs(live) && !isRejected(release);
    const next = past.find((release) => fits(release) && release.isOnDisk);
    const targets = next ? [next] : this.forgotten.filter(fits);
    const before = next ? past.slice(0, past.indexOf(next)) : past;
    const mayBeNone = targets.length === 0 || before.some((release) => !release.isOnDisk && !release.wasRolledBack);
    return mayBeNone ? [...targets, undefined] : targets;
  }

  /**
   * ordering.md, "What pawl does": the intent goes into the journal, the generation is written, then `current` is
   * replaced, and the result goes into the journal. `crash` stops it after one of those.
   */
  switchTo(change, crash) {
    this.journal ??= { generation: undefined, release: null };
    this.journal.open = change;
    if (crash === "after the intent") return;
    this.counter = change.generation;
    if (crash === "after the counter") return;
    this.link = change.release;
    if (crash === "after the link") return;
    this.complete(change);
  }

  complete({ release, generation, rollback }) {
    // Going forward to a later release marks nothing as rolled back.
    if (rollback && !release.isLaterThan(rollback.from)) rollback.from.wasRolledBack = true;
    if (release) Object.assign(release, { wentLive: ++this.turn, wasRolledBack: false });
    if (rollback || release !== this.journal?.release) this.lastRollback = rollback;
    else if (this.lastRollback) this.lastRollback = { from: this.lastRollback.from };
    this.journal = { generation, release, open: undefined };
  }

  loseJournal() {
    this.journal = undefined;
    this.lastRollback = undefined;
    for (const release of this.releases) release.wentLive &&= "forgotten";
  }
}
