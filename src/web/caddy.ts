// Caddy's block for one root. It answers as nginx's does.
import { invalid } from "../base/outcome.ts";
import {
  blockHeader,
  changingFile,
  chunk,
  possibleChunk,
  toolDirectory,
  unpublished,
  webFiles,
} from "../base/serving.ts";
import { quote } from "../base/text.ts";
import { certifiedName, hasManyHosts, hasManyPaths, patternOf } from "./address.ts";
import {
  type Block,
  defaultPhpSocket,
  earlierWebRoots,
  forever,
  type Lines,
  layOut,
  noScripts,
  servedPath,
  textTypes,
  word,
} from "./block.ts";

/** Caddy gets its own certificate, unless it is given one. A stock Caddy cannot get a wildcard. */
export function caddyBlock(block: Block): string {
  const { kind, address, certificate, login } = block;
  const { isHttps, port } = address;
  if (/[*?[]/.test(servedPath(block))) {
    throw invalid(`Caddy would read ${quote(servedPath(block, "NAME"))} as a pattern.\nUse a name without *, ? or [.`);
  }
  return layOut(
    `${isHttps ? "" : "http://"}${certifiedName(address)}${port === (isHttps ? 443 : 80) ? "" : `:${port}`} {`,
    certificate && `tls ${certificate}/fullchain.pem ${certificate}/privkey.pem`,
    login !== undefined && ["basicauth {", login.replace(/^(.*):(.*)$/, '"$1" $2'), "}"],
    `header ${blockHeader} ${kind}`,
    address.hasPreviews && "header X-Robots-Tag noindex",
    kind === "php" ? "header ?Cache-Control no-cache" : "header Cache-Control no-cache",
    "# After a rollback the page is older than the visitor's copy, which Caddy would take for unchanged.",
    "request_header -If-Modified-Since",
    ["encode {", "gzip", "match {"],
    ["text/html", ...textTypes].map((type: string): string => `header Content-Type ${type}*`),
    ["}", "}", ""],
    ["map {http.request.orig_uri} {with_slash} {", `~^/*([^?]*)(.*) "/\${1}/\${2}"`, "}"],
    "route {",
    enterSite(block),
    String.raw`@visible {
      not path_regexp (?s)./\.|^/_(redirects|headers)(\.gz)?$${kind === "php" ? "" : String.raw`|(?i)\.php(\.gz)?$`}
      not {
        path /.*
        not path /.well-known/*
      }
    }`,
    kind === "php" ? servePhp(block) : serveStatic(block),
    "}",
    "}",
  );
}

/** From here on, a request's path is that in the web root. */
function enterSite(block: Block): Lines {
  const { address, root } = block;
  const path = patternOf(address.path, hasManyPaths(address) ? "" : undefined);
  const setRoot = `root * ${word(servedPath(block, "{re.preview.1}"))}`;
  return [
    hasManyHosts(address) && [
      `@other not header_regexp preview Host ^${patternOf(address.host, "")}(:|$)`,
      "respond @other 404",
    ],
    address.path !== "" && [
      `@bare path_regexp "^${path}$"`,
      "redir @bare {with_slash} permanent",
      `@outside not path_regexp ${hasManyPaths(address) ? "preview " : ""}"^${path}/"`,
      "respond @outside 404",
      `uri path_regexp ^(/+[^/]+){${address.path.split("/").length - 1}}/ /`,
    ],
    setRoot,
    !address.hasPreviews && [
      `@unpublished not file {
        root ${word(root)}
        try_files /current/
      }
      header @unpublished Content-Type text/plain
      respond @unpublished "${unpublished}" 503`,
    ],
  ];
}

function serveStatic(block: Block): Lines {
  return [
    `route @visible {
      @page {
        not path */
        not file {path}
        file {path}.html
      }
      uri @page path_regexp $ .html`,
    addSlash(["index.html", "index.htm"]),
    serveFile(block),
    String.raw`@route {
        not path_regexp \.[^/.]+$
        file /${webFiles.singlePage}
      }
      route @route {
        rewrite * /${webFiles.singlePage}
        file_server
      }
    }
    @has_404 file /404.html
    route @has_404 {
      request_header -If-None-Match
      request_header -Range
      rewrite * /404.html
      file_server {
        status 404
      }
    }
    respond 404`,
  ];
}

function servePhp(block: Block): Lines {
  const script = "try_files {path} {path}/index.php\nsplit_path .php";
  return [
    "route @visible {",
    addSlash(["index.php", "index.html", "index.htm"]),
    String.raw`@static {
        not path_regexp (?i)\.php(/|$)
        not file {path}/index.php
      }
      route @static {`,
    serveFile(block),
    `}
      # No script runs where the site writes.
      @written file {
        root ${word(`${servedPath(block)}/${webFiles.written}`)}
        ${script}
      }
      respond @written 404
      @uploads {
        path_regexp ${noScripts}
        file {
          ${script}
        }
      }
      respond @uploads 404
      php_fastcgi unix/${block.phpSocket ?? defaultPhpSocket} {
        # PHP remembers where a link led, so it gets the release's own path.
        resolve_root_symlink
      }
    }
    respond 404`,
  ];
}

/** Caddy's own redirect drops the query, and does not escape the path. */
function addSlash(indexes: readonly string[]): Lines {
  return `@directory {
      not path */
      file ${indexes.map((name: string): string => `{path}/${name}`).join(" ")}
    }
    redir @directory {with_slash} permanent`;
}

/** Passes on if no release has the file. */
function serveFile(block: Block): Lines {
  return [
    `# Everything is revalidated, but for the files that their tools promise never to change.
    @forever {
      path_regexp ${toolDirectory}
      not path_regexp ${changingFile}
      file {path}
    }
    header @forever Cache-Control "${forever}"
    @manifest {
      path *.webmanifest
      file {path}
    }
    header @manifest Content-Type application/manifest+json
    file_server {
      precompressed gzip
      index index.html index.htm
      pass_thru
    }`,
    serveChunks(block),
  ];
}

function serveChunks(block: Block): Lines {
  if (block.address.hasPreviews) return false;
  const earlier = word(`${block.root}/earlier`);
  const serve = (name: string, pattern: string, below: string): Lines =>
    `@${name} {
      path_regexp ${pattern}
      file {
        root ${earlier}
        try_files ${earlierWebRoots(block)
          .map((path: string): string => word(`${path}${below}{path}`))
          .join(" ")}
      }
    }
    route @${name} {
      root * ${earlier}
      rewrite * {http.matchers.file.relative}
      header @forever Cache-Control "${forever}"
      file_server {
        precompressed gzip
      }
    }`;
  return [
    "# A tab that is open still asks for the scripts, styles and fonts of an earlier release.",
    serve("chunk", chunk, ""),
    serve("plain_chunk", possibleChunk, `/${webFiles.chunks}`),
  ];
}
