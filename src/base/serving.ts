// What a release, the web server's blocks and the check must agree on. Each pattern is for a path that starts with a
// slash, and means the same to JavaScript, nginx and Caddy, whose patterns cannot look ahead.

/** In a release's web root: what the web server must know of the build. */
export const webDirectory: string = ".pawl-web";

/** Paths in the web root. The version is a directory, so a block never reads what it does not understand. */
export const webFiles = {
  /** A link to the page that a single-page app shows for every route. */
  singlePage: `${webDirectory}/1/single-page.html`,
  /** Stands for the web root, but leads only to what is below a shared or writable path. */
  written: `${webDirectory}/1/written`,
  /** Stands for the web root, but leads only to the chunks whose hash could be a word. */
  chunks: `${webDirectory}/1/chunks`,
} as const;

/** Every answer of a block of pawl's has this header. Its words say what the block does: static or php. */
export const blockHeader: string = "Pawl-Block";

/** What such a block says, with status 503, until the first publish. */
export const unpublished: string = "Nothing is published here yet.";

/** How many links ROOT/earlier has. */
export const earlierReleases: number = 4;

/** Scripts, styles, fonts and wasm: what a page that is open may still load. */
export const loadedLater: string = String.raw`\.([cm]?js|css|wasm|woff2?|[ot]tf|eot)$`;

/** Where Astro, Next, SvelteKit and Nuxt keep the files that they name by content. */
export const toolDirectory: string = "/(_astro|_next/static|_app/immutable|_nuxt)/";

/** The one file in those that changes under its name. */
export const changingFile: string = String.raw`/_nuxt/builds/latest\.json$`;

// Eight or more characters, by the place of their first digit or capital. The bounds keep a long path quick.
const hash: string = [
  ...Array.from(
    { length: 7 },
    (_, before: number): string => String.raw`[a-z_-]{${before}}[\dA-Z][\w-]{${7 - before}}`,
  ),
  String.raw`[a-z_-]{7,99}[\dA-Z]`,
].join("|");

/** A file that an earlier release may serve, since no other content has its name. */
export const chunk: string = `(${toolDirectory}.{1,250}|[.-](${hash})[^/]{0,250})${loadedLater}`;

/** One in 745 of Vite's hashes has no digit or capital. Only the build tells such a name from a person's. */
export const possibleChunk: string = `-[a-z_-]{8}${loadedLater}`;
