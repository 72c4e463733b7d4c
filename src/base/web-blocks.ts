import { invalid } from "./outcome.ts";
import { quote } from "./text.ts";

/** nginx's settings for the static site of a root, as docs/web-server.md prints them. */
export function nginxBlock(host: string, root: string): string {
  return `server {
    listen 80;
    server_name ${word(host)};
    root ${word(`${root}/current`)};
    add_header Cache-Control no-cache always;

    # Only for files with a hash in their name. Delete this if /assets/ has others.
    location /assets/ {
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

    # Only for files with a hash in their name. Delete this if /assets/ has others.
    @hashed {
        path /assets/*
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
