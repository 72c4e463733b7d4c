import { addAbortListener } from "node:events";
import type { LookupFunction } from "node:net";
import { pipeline, type Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { buildConnector, type Dispatcher, request } from "undici";
import { createAgent, trusting } from "../base/http-agent.ts";
import type { Site } from "./site.ts";

export interface Question {
  signal: AbortSignal;
  /** Reading stops here. With 0, only the status and the headers are wanted. */
  maxBytes: number;
  /** Any other body is left unread. */
  readsOnlyHtml?: boolean;
  headers?: Record<string, string>;
  /** Which redirects to follow. The default is all. */
  follows?: (from: URL, to: URL) => boolean;
}

export interface Answer {
  asked: URL;
  /** Where the redirects ended. */
  url: URL;
  /** A redirect led to another page on another host, as a gateway's to its login does. */
  hasLeftSite: boolean;
  status: number;
  headers: Dispatcher.ResponseData["headers"];
  body: Buffer;
  isWhole: boolean;
}

type Response = Omit<Answer, "asked" | "url" | "hasLeftSite">;

const maxRedirects: number = 10;

/** Asks for what a visitor would get, with nothing that would get past a cache. */
export class HttpClient {
  private dispatcher: Dispatcher | undefined;
  private isDirect: boolean = false;
  private readonly askedOrigins: Set<string> = new Set();
  private readonly heardOrigins: Set<string> = new Set();

  constructor(
    private readonly site: Site,
    private readonly lookup: LookupFunction,
  ) {}

  /** A host that was asked has never answered. */
  get isIgnored(): boolean {
    return this.heardOrigins.size < this.askedOrigins.size;
  }

  /** Every request was left to a proxy, and none was answered. */
  get isStuckAtProxy(): boolean {
    return !this.isDirect && this.heardOrigins.size === 0;
  }

  /** Gives the error if there is no answer. Ends with the signal, which undici does not heed while it is connecting. */
  get(url: URL, question: Question): Promise<Answer | Error> {
    return new Promise((resolve: (answer: Answer | Error) => void): void => {
      addAbortListener(question.signal, (): void => resolve(question.signal.reason));
      this.follow(url, question).then(resolve, resolve);
    });
  }

  private async follow(asked: URL, question: Question): Promise<Answer> {
    let hasLeftSite = false;
    for (let url = asked, redirects = 0; ; redirects++) {
      const response = await this.send(url, question);
      const next = redirectOf(response, url);
      if (!next || redirects === maxRedirects || question.follows?.(url, next) === false) {
        return { ...response, asked, url, hasLeftSite };
      }
      hasLeftSite = isSameHost(next, asked) ? false : hasLeftSite || !(isSameHost(next, url) || isSamePath(next, url));
      url = next;
    }
  }

  private async send(url: URL, { signal, maxBytes, readsOnlyHtml, headers }: Question): Promise<Response> {
    const { base, authorization } = this.site;
    this.dispatcher ??= this.createDispatcher();
    this.askedOrigins.add(url.origin);
    const response = await request(url, {
      dispatcher: this.dispatcher,
      signal,
      headers: {
        "user-agent": `pawl/${VERSION}`,
        accept: "text/html,*/*",
        authorization: url.origin === base.origin ? authorization : undefined,
        ...headers,
      },
    });
    this.heardOrigins.add(url.origin);
    const stream = headers?.["accept-encoding"] && isGzipped(response) ? gunzip(response.body) : response.body;
    const body = await readUpTo(stream, readsOnlyHtml && !isHtml(response) ? 0 : maxBytes);
    return { status: response.statusCode, headers: response.headers, ...body };
  }

  private createDispatcher(): Dispatcher {
    const { ca } = this.site;
    const connect = buildConnector({ ...trusting(ca), lookup: this.lookup, autoSelectFamily: true });
    return createAgent(ca, (options, callback): void => {
      this.isDirect = true;
      connect(options, callback);
    });
  }
}

export function isOk({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

export function isHtml({ headers }: Pick<Answer, "headers">): boolean {
  return /^\s*(text\/html|application\/xhtml\+xml)\b/i.test(String(headers["content-type"]));
}

export function isGzipped({ headers }: Pick<Answer, "headers">): boolean {
  return /^\s*(x-)?gzip\s*$/i.test(String(headers["content-encoding"]));
}

/** True of a redirect that only changes the site's address, as from http to https. */
export function isSamePath(one: URL, other: URL): boolean {
  return one.pathname === other.pathname && one.search === other.search;
}

export function isSameHost(one: URL, other: URL): boolean {
  return one.host.replace(/^www\./, "") === other.host.replace(/^www\./, "");
}

function redirectOf({ status, headers: { location } }: Response, from: URL): URL | undefined {
  if (status < 300 || status >= 400 || typeof location !== "string") return undefined;
  const url = URL.parse(location, from.href);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Like a browser, it takes what there is of a stream that ends early. Any error reaches whoever reads the result. */
function gunzip(body: Readable): Readable {
  return pipeline(body, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), (): void => {});
}

async function readUpTo(stream: Readable, maxBytes: number): Promise<Pick<Answer, "body" | "isWhole">> {
  if (maxBytes === 0) {
    stream.on("error", (): void => {}).destroy();
    return { body: Buffer.alloc(0), isWhole: false };
  }
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream) {
    pieces.push(piece);
    size += piece.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(pieces, Math.min(size, maxBytes)), isWhole: size <= maxBytes };
}
