/** The rules of a root, with a release known by its pipeline id. Each method gives the outcome. */
export class Model {
  counter = 0;
  /** A release, undefined, or "dangling". */
  link = undefined;
  journal = { generation: 0, live: undefined, past: [], undone: new Set(), last: undefined, intent: undefined };
  frozen = false;
  approved = undefined;
  beforeReset = new Set();
  /** What each release says of itself, beside the journal: "live" or "undone". The latest comes last. */
  lives = new Map();
  /** The test keeps these in step with the disk, and holds retention against `mustKeep`. */
  releases = [];
  /** Those of them in which a published file was altered. */
  altered = [];

  get state() {
    if (this.counter === undefined) return "uninitialised";
    const { journal, counter } = this;
    if (!this.linkIsExplained || ![journal.generation, journal.intent?.generation].includes(counter)) return "foreign";
    return journal.intent ? "interrupted" : "settled";
  }

  get live() {
    return this.link === "dangling" ? undefined : this.link;
  }

  get linkIsExplained() {
    return this.journal && (this.link === this.journal.live || this.intentIsLinked);
  }

  get intentIsLinked() {
    return this.journal?.intent && this.link === this.journal.intent.release;
  }

  get livePassport() {
    return this.beforeReset.has(this.live) ? undefined : this.live;
  }

  get evidence() {
    const ids = [this.counter, this.journal?.generation, this.journal?.intent?.generation, this.livePassport];
    return ids.some((id) => id !== undefined) ? Math.max(...ids.map((id) => id ?? 0)) : undefined;
  }

  get choices() {
    const canRestore = this.state === "foreign" && this.journal?.live !== undefined;
    const modes = { finish: this.state === "interrupted", restore: canRestore };
    modes.keep = this.link !== "dangling" || !canRestore;
    return Object.keys(modes).filter((mode) => modes[mode]);
  }

  get rollbackTarget() {
    return this.journal?.past.find((release) => !this.journal.undone.has(release));
  }

  /** The releases that retention may not take, of those that are there. */
  mustKeep(count) {
    const past = this.journal?.past.filter((release) => this.releases.includes(release)) ?? [];
    const kept = [this.live, this.rollbackTarget, ...past.slice(0, count - 1)];
    return this.releases.filter((release) => kept.includes(release));
  }

  canReturnTo(release, veto) {
    return this.releases.includes(release) && !this.altered.includes(release) && !veto;
  }

  /** A release from before a reset is earlier than any since. */
  isLater(release, other) {
    const [isOld, isOtherOld] = [release, other].map((each) => this.beforeReset.has(each));
    return isOld === isOtherOld ? release > other : isOtherOld;
  }

  publish({ id, crash, veto }) {
    if (this.state !== "settled") return "blocked";
    if (id === this.link) return "already-live";
    if (id <= this.counter) return "stale-rejected";
    if (this.frozen && this.approved !== id) return "refused";
    this.beforeReset.delete(id);
    this.lives.delete(id);
    if (veto) return "refused";
    return this.switchTo({ kind: "publish", release: id, generation: id }, crash, "accepted");
  }

  rollback({ id, to, crash, veto }) {
    if (this.state !== "settled") return "blocked";
    const { past, last } = this.journal;
    if (id !== this.link) {
      const isSame = to ? /^(rollback|return)/.test(last) && to === this.link : last === "rollback";
      return isSame && past[0] === id ? "already-live" : "refused";
    }
    const usual = this.rollbackTarget;
    const release = to ?? usual;
    if (!past.includes(release) || !this.canReturnTo(release, veto)) return "refused";
    const back = release === usual ? "rollback" : "rollback-to";
    const kind = to && this.isLater(to, this.live) ? "return" : back;
    return this.switchTo({ kind, release, generation: this.counter }, crash, "rolled-back");
  }

  recover({ mode, crash, veto }) {
    if (this.state === "uninitialised") return "blocked";
    if (this.state === "settled") return "done";
    if (!this.choices.includes(mode)) return "refused";
    const intent = this.journal?.intent;
    const tookEffect = this.intentIsLinked && (intent.kind !== "reset" || this.counter === intent.generation);
    let next = { kind: mode, release: mode === "restore" ? this.journal.live : this.live };
    if (mode === "finish" || (mode === "keep" && tookEffect)) next = intent;
    if (next.release && next.release !== this.link && !this.canReturnTo(next.release, veto)) return "refused";
    const generation = next.kind === "reset" ? next.generation : this.evidence;
    this.recall();
    return this.switchTo({ ...next, generation }, crash, "done");
  }

  reset({ id, crash }) {
    if (this.state !== "settled") return "blocked";
    return this.switchTo({ kind: "reset", release: this.link, generation: id }, crash, "done");
  }

  init({ to }) {
    if (this.state !== "uninitialised") return this.state === "settled" ? "done" : "blocked";
    const accountsForLink =
      this.link === undefined ||
      (this.link === "dangling" && this.journal) ||
      this.linkIsExplained ||
      this.livePassport;
    if (!to && !(this.evidence !== undefined && accountsForLink)) return this.releases.length ? "refused" : "invalid";
    this.counter = Math.max(to ?? 0, this.evidence ?? 0);
    const kind = this.intentIsLinked ? this.journal.intent.kind : "init";
    this.recall();
    this.complete({ kind, release: this.live ?? this.journal?.live, generation: this.counter });
    return "done";
  }

  freeze(_, frozen = true) {
    if (this.state === "uninitialised") return "blocked";
    Object.assign(this, { frozen, approved: undefined });
    return "done";
  }

  unfreeze(step) {
    return this.freeze(step, false);
  }

  approve({ id }) {
    if (this.state === "uninitialised") return "blocked";
    if (id <= this.counter) return "refused";
    this.approved = id;
    return "done";
  }

  switchTo(intent, crash, outcome) {
    this.openJournal().intent = intent;
    if (crash === "after the intent") return "unknown";
    this.counter = intent.generation;
    if (crash === "after the counter") return "unknown";
    this.link = intent.release;
    if (intent.kind === "reset") Object.assign(this, { beforeReset: new Set(this.releases), approved: undefined });
    if (crash === "after the link") return "unknown";
    this.complete(intent);
    return outcome;
  }

  complete({ kind, release, generation }) {
    const journal = Object.assign(this.openJournal(), { generation, intent: undefined });
    if (kind.startsWith("rollback") && release !== journal.live) this.setLife(journal.live, "undone");
    this.setLife(release, "live");
    if (release === journal.live && kind !== "restore") return;
    if (kind.startsWith("rollback")) journal.undone.add(journal.live);
    journal.undone.delete(release);
    journal.past = [journal.live, ...journal.past].filter((other) => other !== undefined && other !== release);
    Object.assign(journal, { live: release, last: kind });
  }

  setLife(release, life) {
    this.lives.delete(release);
    this.lives.set(release, life);
  }

  /** Gives a journal back the releases that it has forgotten. */
  recall() {
    const { live, past, undone } = this.openJournal();
    for (const [release, life] of [...this.lives].reverse()) {
      if (!this.releases.includes(release) || release === live || past.includes(release)) continue;
      past.push(release);
      if (life === "undone") undone.add(release);
    }
  }

  openJournal() {
    this.journal ??= new Model().journal;
    return this.journal;
  }
}
