import { invalid } from "./outcome.ts";
import { quote } from "./text.ts";

// A hash that is missed costs one revalidation, and a name that is taken for one hides its changes for a year.
// Vite ends a name with 8 characters of base64, and other tools with a long run of hexadecimal digits.
const hashed: string = String.raw`^/assets/.*(-\w{8}\.(js|css)|[.-][0-9a-f]{20,}\.\w+)$`;
// An ending with a syllable in it, or with letters of only one case. Caddy's patterns cannot look ahead.
const readable: string = String.raw`-(\w{0,5}[A-Za-z][a-z]{2}\w{0,5}|[0-9a-z_]{8}|[0-9A-Z_]{8})\.\w+$`;

/** nginx's settings for the static site of a root, as docs/web-server.md prints them. */
export function nginxBlock(host: string, root: string, port: number = 80): string {
  return `server {
    listen ${port};
    server_name ${word(host)};
    root ${word(`${root}/current`)};
    add_header Cache-Control no-cache always;

    # Only names that end in a hash, and not in a word or a number, are cached.
    location ~ "${hashed}" {
        if ($uri ~ "${readable}") {
            break;
        }
        if (-f $request_filename) {
            add_header Cache-Control "max-age=31536000, immutable";
        }
    }
}
`;
}

/** The same for Caddy, which gets a certificate for the host unless it is given as http://HOST. */
export function caddyBlock(host: string, root: string): string {
  return `${word(host)} {
    root * ${word(`${root}/current`)}
    header Cache-Control no-cache
    file_server

    # Only names that end in a hash, and not in a word or a number, are cached.
    @hashed {
        path_regexp ${hashed}
        not path_regexp ${readable}
        file
    }
    route @hashed {
        header Cache-Control "max-age=31536000, immutable"
    }
}
`;
}

/** Both servers read variables even between quotes, so what could start one is refused. */
export function word(text: string): string {
  if (/[\p{Cc}"\\${}]/u.test(text)) {
    throw invalid(`${quote(text)} cannot stand in a web server's settings.\nUse a name without ", \\, $, { or }.`);
  }
  return /^[\w./:*-]+$/.test(text) ? text : `"${text}"`;
}
