import { invalid, OutcomeError } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { emptyReply, type Facts, type Reply } from "./reply.ts";
import type { Decisions, Kind, Questions } from "./request.ts";
import type { Server } from "./server.ts";

interface Source {
  server: Server;
  /** Why there is no real reply. The outcome is then this error's. */
  failure?: OutcomeError;
}

/** A reply, and whose it is. */
export type Answer<Of extends Kind> = Reply<Of> & Source;

export type AnyAnswer = Facts & Source;

/** The servers that one command works on, all at once. One that fails gives an answer too, and stops no other. */
export class Fleet {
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

  without(answers: readonly Source[]): Fleet {
    return new Fleet(this.servers.filter((server) => !answers.some((answer): boolean => answer.server === server)));
  }

  /** In the order in which the user named the servers. */
  inOrder<Each extends Source>(answers: readonly Each[]): Each[] {
    const placeOf = ({ server }: Source): number => this.servers.indexOf(server);
    return answers.toSorted((a: Each, b: Each): number => placeOf(a) - placeOf(b));
  }

  async ask<Of extends keyof Questions>(command: Of, fields: Questions[Of]): Promise<Answer<Of>[]> {
    const identified = { ...fields, identify: this.isMany };
    return requireDistinct(await this.each(command, (server: Server) => server.ask(command, identified)));
  }

  decide<Of extends keyof Decisions>(command: Of, fields: Decisions[Of]): Promise<Answer<Of>[]> {
    return this.each(command, (server: Server) => server.decide(command, fields));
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

/** Only a server can tell that two names, such as an alias and an address, lead to one root. */
export function requireDistinct<Each extends AnyAnswer>(answers: Each[]): Each[] {
  for (const answer of answers) {
    const twin = answer.identity && answers.find(({ identity }: Each): boolean => identity === answer.identity);
    if (twin && twin !== answer) throw namedTwice(twin.server, answer.server);
  }
  return answers;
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
