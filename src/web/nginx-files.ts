// What the site's server in nginx answers. The owner may add locations to it, so it has no add_header in a location,
// which would drop theirs, and all that is more than sending a file lies behind @site, which theirs can name too.
import {
  blockHeader,
  changingFile,
  chunk,
  possibleChunk,
  toolDirectory,
  unpublished,
  webFiles,
} from "../base/serving.ts";
import { hasManyHosts, hasManyPaths, patternOf } from "./address.ts";
import {
  type Block,
  defaultPhpSocket,
  earlierWebRoots,
  forever,
  idOf,
  type Lines,
  noScripts,
  servedPath,
  textTypes,
  uploadMegabytes,
  word,
} from "./block.ts";

export const challengePath: string = "/.well-known/acme-challenge/";

export const uploadLimit: string = `client_max_body_size ${uploadMegabytes}m;`;

/** The names of nginx's variables are global, so each has the root's id. */
function variable(name: "cache" | "slash" | "chunk" | "root", { root }: Block): string {
  return `$pawl_${name}_${idOf(root)}`;
}

export function defineVariables(block: Block): Lines {
  return [
    `# Everything is revalidated, but for the files that their tools promise never to change. An app's own word stands.
    map "$sent_http_cache_control|$status $uri" ${variable("cache", block)} {
      default no-cache;
      "~^[^|]" "";
      "~${changingFile}" no-cache;
      "~^.(200|206|304) .*${toolDirectory}" "${forever}";
    }
    map $request_uri ${variable("slash", block)} { "~^/*([^?]*)(.*)" /$1/$2; }`,
    !block.address.hasPreviews &&
      `# A tab that is open still asks for the scripts, styles and fonts of an earlier release.
      map $uri ${variable("chunk", block)} {
        "~${chunk}" $uri;
        "~${possibleChunk}" /${webFiles.chunks}$uri;
      }`,
    block.kind === "php" &&
      String.raw`# Only @app finds a script, so no other location can send its source.
      map $uri ${variable("root", block)} {
        volatile;
        default ${word(servedPath(block))};
        "~*\.php(/|$)" /nonexistent;
      }`,
  ];
}

export function serveFiles(block: Block, version: number): Lines {
  const { kind, address } = block;
  const types = [
    "text/javascript mjs cjs; application/manifest+json webmanifest; text/markdown md; text/vtt vtt; text/calendar ics;",
    ...(version < 1_021_000 ? ["application/wasm wasm;"] : []),
  ];
  return [
    `root ${kind === "php" ? variable("root", block) : word(servedPath(block, "$pawl_preview"))};
    open_file_cache off;
    if_modified_since exact;
    absolute_redirect off;
    include mime.types;
    types { ${types.join(" ")} }
    gzip on;
    gzip_static on;
    gzip_vary on;
    gzip_proxied any;
    gzip_types ${textTypes.join(" ")};
    add_header Cache-Control ${variable("cache", block)} always;
    add_header ${blockHeader} ${kind} always;`,
    address.hasPreviews && "add_header X-Robots-Tag noindex always;",
    "",
    hasManyHosts(address) && 'if ($pawl_preview = "") { return 404; }',
    address.path !== "" && enterPath(block),
    String.raw`if ($uri ~ "(?!^/\.well-known/)/\.|^/_(redirects|headers)(\.gz)?$") { return 404; }`,
    kind === "php" ? servePhp(block) : serveStatic(block),
  ];
}

/** From here on, a request's path is that in the web root. */
function enterPath(block: Block): Lines {
  const { address } = block;
  const group = hasManyPaths(address) ? "?<pawl_preview>" : undefined;
  const path = patternOf(address.path, group);
  return [
    address.isHttps && `if ($uri ~ "^${patternOf(challengePath)}") { break; }`,
    `if ($uri ~ "^${path}$") { return 301 ${variable("slash", block)}; }`,
    `if ($uri !~ "^${path}/") { return 404; }`,
    `rewrite "^${path}(?<pawl_rest>/.*)" $pawl_rest;`,
  ];
}

/** Such a file cannot name its charset, as a page can. */
const plainText: string = String.raw`location ~ \.(txt|md)$ { charset utf-8; charset_types text/plain text/markdown; try_files $uri @site; }`;

function serveStatic(block: Block): Lines {
  return [
    String.raw`if ($uri ~* \.php(\.gz)?$) { return 404; }
    error_page 404 @not_found;
    location / {
      try_files $uri $uri.html @site;
      location ~ /$ { try_files $uri/index.html @site; }
      ${plainText}
    }`,
    tryEarlier(block, "@missing"),
    "if (-f $request_filename.html) { rewrite ^(.*[^/])$ $1.html last; }",
    useIndexes(block, ["index.html", "index.htm"]),
    String.raw`if ($uri ~ "\.[^/.]+$") { return 404; }
      try_files /${webFiles.singlePage} =404;
    }
    location @not_found { try_files /404.html =404; }`,
  ];
}

function servePhp(block: Block): Lines {
  return [
    !block.hasOwnersFile && uploadLimit,
    `location / {
      try_files $uri @site;
      ${plainText}
    }`,
    tryEarlier(block, "@app"),
    `root ${word(servedPath(block))};`,
    useIndexes(block, ["index.php", "index.html"]),
    String.raw`set $pawl_script "";
      if ($uri ~* "^(?<pawl_script>.+?\.php)(?<pawl_rest>/.*)?$") { }
      if (!-f $document_root$pawl_script) { set $pawl_script /index.php; set $pawl_rest ""; }
      if (!-f $document_root$pawl_script) { return 404; }
      # No script runs where the site writes.
      if (-f $document_root/${webFiles.written}$pawl_script) { return 404; }
      if ($pawl_script ~ "${noScripts}") { return 404; }
      include fastcgi_params;
      # PHP takes the last value. It remembers where a link led, so it gets the release's own path.
      fastcgi_param SCRIPT_FILENAME $realpath_root$pawl_script;
      fastcgi_param DOCUMENT_ROOT $realpath_root;
      fastcgi_param SCRIPT_NAME $pawl_script;
      fastcgi_param PATH_INFO $pawl_rest if_not_empty;
      fastcgi_param HTTP_PROXY "";`,
    describeAddress(block),
    `fastcgi_buffer_size 64k;
      fastcgi_buffers 8 64k;
      fastcgi_pass unix:${block.phpSocket ?? defaultPhpSocket};
    }`,
  ];
}

/** @site, and the start of the location for what no earlier release has either. For previews the two are one. */
function tryEarlier(block: Block, otherwise: string): Lines {
  const { address, root } = block;
  if (address.hasPreviews) return "location @site {";
  const places = earlierWebRoots(block).map((path: string): string => word(path + variable("chunk", block)));
  return `location @site {
      root ${word(`${root}/earlier`)};
      try_files ${places.join(" ")} ${otherwise};
    }
    location ${otherwise} {
      default_type text/plain;
      if (!-e ${word(`${root}/current`)}) { return 503 "${unpublished}\\n"; }`;
}

/** A directory gets its index, or first its slash. */
function useIndexes(block: Block, names: readonly string[]): Lines {
  const addSlash = `return 301 ${variable("slash", block)};`;
  return names.map(
    (name: string): string => `if (-f $request_filename/${name}) { rewrite ^(.*)/$ $1/${name} last; ${addSlash} }`,
  );
}

/** An app makes its links from these. Debian's own settings drop the port, and a load balancer in front ends TLS. */
function describeAddress({ address: { isHttps, port }, certificate }: Block): Lines {
  return [
    port !== (isHttps ? 443 : 80) && `fastcgi_param HTTP_HOST $host:${port};`,
    isHttps && !certificate && "fastcgi_param HTTPS on;",
  ];
}
