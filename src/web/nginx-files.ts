// What the site's server in nginx answers.
// It has no add_header in a location, which would drop the owner's. Its patterns lie inside `location /`, so they take
// nothing from the owner's locations.
import { posix } from "node:path";
import { blockHeader, changingFile, toolDirectory, unpublished, webFiles } from "../base/serving.ts";
import { hasManyHosts, hasManyPaths, patternOf } from "./address.ts";
import {
  type Block,
  defaultPhpSocket,
  earlierPlaces,
  forever,
  idOf,
  type Lines,
  noScripts,
  plain,
  servedPath,
  textTypes,
  uploadMegabytes,
  word,
} from "./block.ts";

export const challengePath: string = "/.well-known/acme-challenge/";

/** The variables that the server reads. Their names are global, so each has the root's id. */
export function defineVariables({ kind, root }: Block): Lines {
  return [
    "# Everything is revalidated, but for the files that their tools promise never to change.",
    `map "$status $uri" $pawl_cache_${idOf(root)} {`,
    "default no-cache;",
    kind === "php" && String.raw`"~\.php(/|$)" "";`,
    `"~${changingFile}" no-cache;`,
    `"~^(200|206|304) .*${toolDirectory}" "${forever}";`,
    "}",
    `map $request_uri $pawl_slash_${idOf(root)} { "~^/*([^?]*)(.*)" /$1/$2; }`,
  ];
}

export function serveFiles(block: Block, version: number): Lines {
  const { kind, root, address } = block;
  return [
    `root ${word(servedPath(block, "$pawl_preview"))};
    open_file_cache off;
    if_modified_since exact;
    absolute_redirect off;
    include mime.types;
    types { text/javascript mjs cjs; application/manifest+json webmanifest; ${version < 1_021_000 ? "application/wasm wasm; " : ""}}
    gzip on;
    gzip_static on;
    gzip_vary on;
    gzip_proxied any;
    gzip_types ${textTypes.join(" ")};
    add_header Cache-Control $pawl_cache_${idOf(root)} always;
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
  const path = patternOf(plain(address.path), group);
  return [
    address.isHttps && `if ($uri ~ "^${patternOf(challengePath)}") { break; }`,
    `if ($uri ~ "^${path}$") { ${addSlash(block)} }`,
    `if ($uri !~ "^${path}/") { return 404; }`,
    `rewrite "^${path}(?<pawl_rest>/.*)" $pawl_rest;`,
  ];
}

function addSlash({ root }: Block): string {
  return `return 301 $pawl_slash_${idOf(root)};`;
}

function serveStatic(block: Block): Lines {
  return [
    String.raw`error_page 404 @not_found;
    location / {
      try_files $uri $uri.html @missing;
      location ~* \.php(\.gz)?$ { return 404; }
      location ~ /$ { try_files $uri/index.html $uri/index.htm @missing; }`,
    serveChunks(block, "=404"),
    "}",
    "location @missing {",
    refuseUnpublished(block),
    String.raw`if (-f $request_filename/index.html) { ${addSlash(block)} }
      if (-f $request_filename/index.htm) { ${addSlash(block)} }
      if ($uri ~ "\.[^/.]+$") { return 404; }
      try_files /${webFiles.singlePage} =404;
    }
    location @not_found { try_files /404.html =404; }`,
  ];
}

function servePhp(block: Block): Lines {
  return [
    String.raw`index index.php index.html;
    client_max_body_size ${uploadMegabytes}m;
    location / {
      try_files $uri @missing;
      location ~* "^(?<pawl_script>.+?\.php)(?<pawl_rest>/.*)?$" {
        if (!-f $document_root$pawl_script) { return 418; }
        error_page 418 = @missing;
        # No script runs where the site writes.
        if (-f $document_root/${webFiles.written}$pawl_script) { return 404; }
        if ($uri ~ "${noScripts}") { return 404; }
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
    serveChunks(block, "@missing"),
    "}",
    "location @missing {",
    refuseUnpublished(block),
    `if (-f $request_filename/index.php) { break; }
      if (-f $request_filename/index.html) { break; }
      if (!-f $document_root/index.php) { return 404; }
      rewrite ^ /index.php last;
    }`,
  ];
}

/** An app makes its links from these. Debian's own settings drop the port, and a load balancer in front ends TLS. */
function describeAddress({ address: { isHttps, port }, certificate }: Block): Lines {
  return [
    port !== (isHttps ? 443 : 80) && `fastcgi_param HTTP_HOST $host:${port};`,
    isHttps && !certificate && "fastcgi_param HTTPS on;",
  ];
}

function serveChunks(block: Block, otherwise: string): Lines {
  const { root, webRoot = "" } = block;
  return earlierPlaces(block).map(({ pattern, directories }, index: number): Lines => {
    const tried = [posix.join("/current", webRoot), ...directories.map((path: string): string => `/earlier${path}`)];
    return [
      index === 0 && "# A tab that is open still asks for the scripts, styles and fonts of an earlier release.",
      `location ~ "${pattern}" {
        root ${word(root)};
        try_files ${tried.map((path: string): string => word(`${path}$uri`)).join(" ")} ${otherwise};
      }`,
    ];
  });
}

function refuseUnpublished({ address, root }: Block): Lines {
  if (address.hasPreviews) return false;
  return `if (!-e ${word(`${root}/current`)}) { return 503 "${unpublished}\\n"; }`;
}
