import { setTimeout as sleep } from "node:timers/promises";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { emptyReply, type Facts, type Reply } from "./reply.ts";
import type { Decisions, Kind, Questions } from "./request.ts";
import type { Server } from "./server.ts";

interface Source {
  server: Server;
  /** Why there is no real reply. The outcome is then this error's. */
  failure?: OutcomeError;
  /** Where the server stood before a switch of several. */
  formerly?: Facts;
}

/** A reply, and whose it is. */
export type Answer<Of extends Kind> = Reply<Of> & Source;

export type AnyAnswer = Facts & Source;

// How many ms the servers that have answered wait for the rest, where a command acts on those that answer.
const patience: number = 2000;

/** The servers that one command works on, all at once. One that fails gives an answer too, and stops no other. */
export class Fleet {
  /** Whether they have all been asked which root they are. */
  private isIdentified: boolean = false;

  constructor(readonly servers: readonly Server[]) {}

  static of(answers: readonly Source[]): Fleet {
    return new Fleet(answers.map(({ server }: Source): Server => server));
  }

  get size(): number {
    return this.servers.length;
  }

  /** Whether there is anything to agree on. One server's own decision is all that it needs. */
  get isMany(): boolean {
    return this.size > 1;
  }

  /** In the order in which the user named the servers. */
  inOrder<Each extends Source>(answers: readonly Each[]): Each[] {
    const placeOf = ({ server }: Source): number => this.servers.indexOf(server);
    return answers.toSorted((a: Each, b: Each): number => placeOf(a) - placeOf(b));
  }

  async ask<Of extends keyof Questions>(command: Of, fields: Questions[Of]): Promise<Answer<Of>[]> {
    return requireDistinct(await Promise.all(this.poll(command, fields)));
  }

  /** Like `ask`, but each answer comes in its own time. */
  poll<Of extends keyof Questions>(command: Of, fields: Questions[Of]): Promise<Answer<Of>>[] {
    const question = { ...fields, identify: this.isMany };
    this.isIdentified = true;
    return this.servers.map((server: Server) => answerOf(server, command, () => server.ask(command, question)));
  }

  /** No request goes out before the servers that answer are known to be different roots. */
  async decide<Of extends keyof Decisions>(command: Of, fields: Decisions[Of]): Promise<Answer<Of>[]> {
    const decide = ({ server }: Source): Promise<Reply<Of>> => server.decide(command, fields);
    if (!this.isMany || this.isIdentified) return this.each(command, (server: Server) => decide({ server }));
    const looks = this.poll("look", {});
    await promptAnswers(looks, ({ fatal }: Facts): boolean => !fatal);
    return followUpAsAnswered(looks, command, decide);
  }

  each<Of extends Kind>(command: Of, act: (server: Server) => Promise<Reply<Of>>): Promise<Answer<Of>[]> {
    return Promise.all(this.servers.map((server: Server) => answerOf(server, command, () => act(server))));
  }
}

/** Each server's next reply, which depends on its last answer. */
export function followUp<Last extends Source, Of extends Kind>(
  answers: readonly Last[],
  command: Of,
  act: (answer: Last) => Promise<Reply<Of>>,
): Promise<Answer<Of>[]> {
  return Promise.all(answers.map((answer: Last) => answerOf(answer.server, command, () => act(answer))));
}

/** The answers that have come soon after the first that `isOfUse`. With none of use, all of them. */
export async function promptAnswers<Each extends AnyAnswer>(
  pending: readonly Promise<Each>[],
  isOfUse: (answer: Each) => boolean,
): Promise<Each[]> {
  const arrived: (Each | undefined)[] = [];
  const waits = pending.map(async (coming: Promise<Each>, index: number): Promise<void> => {
    const answer = await coming;
    arrived[index] = answer;
    if (isOfUse(answer)) await sleep(patience, undefined, { ref: false });
    else await Promise.all(pending);
  });
  await Promise.race([Promise.all(pending), ...waits]);
  return requireDistinct(arrived.filter((answer): answer is Each => answer !== undefined));
}

/** Like `followUp`, but no server waits for another's answer. One that has failed is not tried again. */
export function followUpAsAnswered<Last extends AnyAnswer, Of extends Kind>(
  pending: readonly Promise<Last>[],
  command: Of,
  act: (answer: Last) => Promise<Reply<Of>>,
): Promise<Answer<Of>[]> {
  const arrived: Last[] = [];
  const follow = async (coming: Promise<Last>): Promise<Answer<Of>> => {
    const answer = await coming;
    const { server, outcome } = answer;
    if (answer.fatal) return { ...emptyReply(outcome, { command, ...server.constants }), ...answer };
    return answerOf(server, command, (): Promise<Reply<Of>> => {
      requireOwnRoot(answer, arrived);
      arrived.push(answer);
      return act(answer);
    });
  };
  return Promise.all(pending.map(follow));
}

function requireDistinct<Each extends AnyAnswer>(answers: Each[]): Each[] {
  for (const [index, answer] of answers.entries()) requireOwnRoot(answer, answers.slice(0, index));
  return answers;
}

/** Only a server can tell that two names, such as an alias and an address, lead to one root. */
function requireOwnRoot({ identity, server }: AnyAnswer, others: readonly AnyAnswer[]): void {
  const same = identity && others.find((other: AnyAnswer): boolean => other.identity === identity);
  if (same) throw namedTwice(same.server, server);
}

export function namedTwice(first: Server, second: Server): OutcomeError {
  return invalid(`The targets ${quote(first.target)} and ${quote(second.target)} are the same root.\nName it once.`);
}

async function answerOf<Of extends Kind>(
  server: Server,
  command: Of,
  act: () => Promise<Reply<Of>>,
): Promise<Answer<Of>> {
  try {
    return { ...(await act()), server };
  } catch (failure) {
    if (!(failure instanceof OutcomeError)) throw failure;
    return { ...emptyReply(failure.outcome, { command, ...server.constants }), server, failure };
  }
}
