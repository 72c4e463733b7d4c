import * as z from "zod/mini";
import { type Outcome, outcomes } from "../base/outcome.ts";
import { type Passport, parseStoredPassport } from "../release/passport.ts";
import { allCauses, type Cause } from "./causes.ts";
import { bytes, count, flag, jsonText, last, output, text, texts } from "./fields.ts";
import type { Kind, Sent } from "./request.ts";
import type { Frames } from "./wire.ts";

type Shape = z.core.$ZodShape;
type Parsed<Fields extends Shape> = { [Key in keyof Fields]: z.output<Fields[Key]> };

const asPassport = (value: Buffer): Passport | undefined => parseStoredPassport(String(value));

const verdict = {
  outcome: z.pipe(text, z.enum(Object.keys(outcomes) as Outcome[])),
  /** Undefined too for a cause that only another version of the script knows. */
  cause: last((value: Buffer): Cause | undefined => allCauses.find((cause): boolean => cause === String(value))),
  detail: text,
  /** The script has ended. */
  fatal: flag,
  release: text,
  previous: text,
} satisfies Shape;

const root = {
  state: z.pipe(text, z.optional(z.enum(["uninitialised", "foreign", "interrupted", "settled"]))),
  root: text,
  link: text,
  /** Only ever a plain name, as it goes into the dotenv file. */
  live: z.pipe(text, z.optional(z.string().check(z.regex(/^[\w.-]+$/)))),
  passport: last(asPassport),
  generation: count,
  project: jsonText,
  stream: jsonText,
  freeze: jsonText,
  approved: count,
  restricted: flag,
  recorded_live: text,
  rollback_target: text,
  position_step: count,
  /** The same in two replies only if they are of one root. */
  identity: text,
  undone: texts,
  /** The releases that have been live, latest first, and those of them that are no longer there. */
  past: texts,
  gone: texts,
  /** The commits of `release`, and of the one that it replaced or would replace. */
  release_commit: jsonText,
  previous_commit: jsonText,
  holds_previews: flag,
  /** Its kind, as the journal has it. */
  last_switch: text,
} satisfies Shape;

const unsettledRoot = {
  link_text: text,
  recorded_generation: count,
  intent: text,
  evidence: count,
  needs_generation: flag,
  published: flag,
  choice: texts,
} satisfies Shape;

/** Where a release differs from what was published: the first few ./paths of each kind, and their numbers. */
const inspection = {
  altered: texts,
  altered_count: count,
  strays: texts,
  stray_count: count,
  modes: texts,
  mode_count: count,
} satisfies Shape;

/** What retention has put aside, or could not remove. */
const leftovers = { rescued_bytes: count, mounted: texts, stuck: texts, stuck_count: count } satisfies Shape;

/** What follows a reply that has the flag `upkeep`. The inspection is of the release that was `replaced`. */
const upkeep = { ...inspection, ...leftovers, replaced: text } satisfies Shape;

/** What comes with the causes `lock` and `damaged`. */
const obstacle = {
  holder: text,
  holder_who: jsonText,
  holder_pid: text,
  ...inspection,
} satisfies Shape;

const common = { ...verdict, ...root, ...unsettledRoot, ...obstacle } satisfies Shape;

/** What the HTTP check compares with. */
const served = {
  marker: text,
  marker_body: text,
  page: text,
  previous_page: text,
  check_body: jsonText,
  previous_check_body: jsonText,
  returned: flag,
  web_root: text,
  previous_web_root: text,
  hints: jsonText,
  previous_hints: jsonText,
  previous_unlinked: flag,
} satisfies Shape;

/** `before` and `after` are the manifests of a dry run. */
const switched = { ...served, hook_failed: flag, before: output, after: output } satisfies Shape;

/** What the reply to each kind of request has, beside the common facts. */
const replies = {
  survey: {
    base: text,
    manifest: bytes,
    blocks: bytes,
    unusable: output,
    zstd: flag,
    front_page: text,
    /** The last mtime that an upload took. */
    clock: count,
  },
  stage: { unusable: output },
  publish: {
    ...switched,
    unusable: output,
    front_page: text,
    barred: flag,
    /** If the request is held: the releases that are withdrawn from ROOT/earlier. */
    withdrawn: texts,
  },
  rollback: switched,
  recover: switched,
  remove: { hook_failed: flag },
  init: {},
  reset: {},
  freeze: {},
  unfreeze: {},
  approve: {},
  look: {},
  holds: { held: flag, held_earlier: flag },
  times: { time: count, times: output, unusable: output },
  /** The journal's last records of that kind. */
  propose: { intents: output },
  checked: {},
  status: {
    ...leftovers,
    releases: texts,
    unrecorded: texts,
    journal: output,
    switches: output,
    previews: texts,
    now: count,
  },
  history: { journal: output },
  verify: served,
  doctor: {
    ...served,
    ...leftovers,
    zstd: flag,
    unwritable: texts,
    closed: texts,
    unfit_hook: texts,
    noexec_hook: texts,
    /** Shared databases that cannot make their journal. */
    sqlite: texts,
    lost_shared: texts,
    open_locks: flag,
    selinux_label: text,
    space: text,
  },
} satisfies Record<Kind, Shape>;

/** What every reply says: the verdict, and the state of the root. */
export interface Facts extends Parsed<typeof common> {
  /** The cause as the server spelt it, known or not. */
  causeWord: string | undefined;
  /** The request that this answers. */
  request: Sent;
  /** What the server's tools said, when the script failed. */
  stderr?: string;
}

export type Reply<Of extends Kind> = Facts & { [Each in Kind]: Parsed<(typeof replies)[Each]> }[Of];

export type Inspection = Parsed<typeof inspection>;

export type Leftovers = Parsed<typeof leftovers>;

export type Upkeep = Parsed<typeof upkeep>;

export type SwitchReply = Facts & Parsed<typeof switched>;

/** Gives undefined for frames that make no sense. */
export function parseReply<Of extends Kind>(frames: Frames, request: Sent & { command: Of }): Reply<Of> | undefined {
  try {
    const shape: Shape = { ...common, ...replies[request.command] };
    const fields = z.object(shape).parse(Object.fromEntries(frames)) as Reply<Of>;
    return { ...fields, causeWord: text.parse(frames.get("cause")), request };
  } catch {
    return undefined;
  }
}

/** Stands for the reply that never came. */
export function emptyReply<Of extends Kind>(outcome: Outcome, request: Sent & { command: Of }): Reply<Of> {
  const frames: Frames = new Map(Object.entries({ outcome: [Buffer.from(outcome)], fatal: [Buffer.from("true")] }));
  return parseReply(frames, request) as Reply<Of>;
}

export function parseUpkeep(frames: Frames): Upkeep | undefined {
  return z.object(upkeep).safeParse(Object.fromEntries(frames)).data;
}
