import { posix } from "node:path";
import * as z from "zod/mini";

type Parser<Value> = z.ZodMiniType<Value>;

const matching = (pattern: RegExp, rule: string): z.ZodMiniString<string> =>
  z.string("must be text").check(z.trim(), z.regex(pattern, rule));

const whole = (pattern: RegExp, rule: string): Parser<number> => z.pipe(matching(pattern, rule), z.transform(Number));

export const word: Parser<string> = matching(/^[^\0]{1,4000}$/, "must not be empty, or longer than 4,000 characters");

export const label: Parser<string> = matching(/^[^\p{Cc}]{1,255}$/u, "must be one line of at most 255 characters");

/** A secret or a file's content, which is never quoted back. */
export const secret: Parser<string> = matching(/\S/, "must not be empty");

export const pipelineId: Parser<number> = whole(/^[1-9]\d{0,14}$/, "must be 1 to 15 digits with no leading zero");

export const generation: Parser<number> = whole(/^(0|[1-9]\d{0,14})$/, "must be 1 to 15 digits with no leading zero");

export function between(least: number, most: number): Parser<number> {
  const rule = `must be a whole number from ${least} to ${most}`;
  return whole(/^\d{1,9}$/, rule).check(z.refine((value: number): boolean => value >= least && value <= most, rule));
}

export const release: Parser<string> = z.pipe(
  matching(/^[a-z\d][\w.-]{0,199}$/i, "must be a pipeline id or a release's name, as pawl status lists them"),
  z.transform((name: string): string => (/^(\d+-[\da-f]{8}|current)$/i.test(name) ? name.toLowerCase() : name)),
);

export const dnsLabel: Parser<string> = matching(
  /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/,
  "must be 1 to 63 lower-case letters, digits and hyphens, with no hyphen at either end",
);

export const reason: Parser<string> = z
  .string()
  .check(z.regex(/\S/, "must say why"), z.maxLength(2000, "must be at most 2,000 characters"));

export const toggle: Parser<boolean> = z.stringbool("must be true or false");

export const innerPath: Parser<string> = z
  .pipe(word, z.transform(posix.normalize))
  .check(
    z.refine(
      (path: string): boolean => !/^(\/|\.\.(\/|$))/.test(path),
      "must be a relative path that stays inside the release",
    ),
  );

const isWebUrl = z.refine<string>(
  (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text),
  "must be a whole URL, such as https://example.com",
);

// A URL parser would take these for a part of the host or the path.
const hasNoTail = z.refine<string>(
  (text: string): boolean => !/\s#|[,;]$/.test(text),
  "ends in a comment, a comma or a semicolon. Give the URL alone",
);

const isOneUrl = z.refine<string>(
  (text: string): boolean => !/\s|[,;][a-z]+:\/\//i.test(text),
  "has a space or a second URL in it. Give one URL, with %20 for a space",
);

export const webUrl: Parser<string> = word.check(hasNoTail, isOneUrl, isWebUrl);

export const projectUrl: Parser<string> = word.check(
  z.refine(
    (text: string): boolean => !/^((git\+)?ssh|git):\/\/|^[\w.-]+@[\w.-]+:|^git clone /i.test(text),
    "is an address to clone from. Give that of the project's page, such as https://gitlab.example.com/my-group/site",
  ),
  hasNoTail,
  isOneUrl,
  isWebUrl,
);

export const userName: Parser<string> = matching(/^\w[\w.-]*$/, "must be a user's name alone, such as root or ubuntu");

export function oneOf<Word extends string>(words: readonly Word[]): Parser<Word> {
  return z.pipe(z.string().check(z.trim(), z.toLowerCase()), z.enum(words, `must be ${words.join(" or ")}`));
}

export const credentials: Parser<string> = matching(/:/, "must be USER:PASSWORD");

export function listOf(item: Parser<string>): Parser<string[]> {
  return z.array(item).check(z.maxLength(200, "can be given at most 200 times"));
}

export const maxServers: number = 50;

export const targets: Parser<string[]> = z
  .array(
    word.check(
      z.refine(
        (text: string): boolean => !/[,; \t]\s*(ssh:\/\/|[\w.@-]+:[/~]|[\w.-]+@[\w.-]+:)|, *\//.test(text),
        "seems to hold several targets on one line. Repeat the flag, or write one a line",
      ),
    ),
  )
  .check(z.maxLength(maxServers, `can name at most ${maxServers} servers. Make groups with GitLab's parallel:matrix`));
