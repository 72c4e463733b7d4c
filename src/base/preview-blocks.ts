// Web servers' settings for a root of previews, as docs/previews.md prints them. They serve static files only.
import { word } from "./web-blocks.ts";

/** Each preview is NAME.DOMAIN. */
export function nginxPreviewBlock(domain: string, root: string, isHttps: boolean = true): string {
  const secure = `listen 443 ssl;
    ssl_certificate /etc/letsencrypt/live/${domain}/fullchain.pem;
    ssl_certificate_key /etc/letsencrypt/live/${domain}/privkey.pem;`;
  return `${needs(domain, isHttps)}
server {
    ${isHttps ? secure : "listen 80;"}
    server_name ~^(?<preview>[a-z0-9-]+)\\.${word(domain).replaceAll(".", "\\.")}$;
    root ${pathIn(root, "$preview")};
    add_header X-Robots-Tag noindex always;
    add_header Cache-Control no-cache always;

    # nginx also sends a host that no block names to its first one.
    if ($preview = "") {
        return 404;
    }

    # For a password, take the # off these lines:
    #auth_basic previews;
    #auth_basic_user_file /etc/nginx/previews.htpasswd;
}
`;
}

/** A stock Caddy cannot get a wildcard certificate, so it is given one. */
export function caddyPreviewBlock(domain: string, root: string, isHttps: boolean = true): string {
  const secure = `*.${word(domain)} {
    tls /etc/caddy/${domain}/fullchain.pem /etc/caddy/${domain}/privkey.pem`;
  return `${needs(domain, isHttps)}
${isHttps ? secure : `http://*.${word(domain)} {`}
    header X-Robots-Tag noindex
    header Cache-Control no-cache

    @preview header_regexp preview Host ^([a-z0-9-]+)\\.
    handle @preview {
        root * ${pathIn(root, "{re.preview.1}")}
        file_server
    }
    respond 404

    # For a password, take the # off these lines:
    #basicauth {
    #    reviewer HASH
    #}
}
`;
}

function needs(domain: string, isHttps: boolean): string {
  return `# Needs a DNS record${isHttps ? " and a certificate" : ""} for *.${domain}.`;
}

/** The variable goes in after the root has been refused or quoted as a whole. */
function pathIn(root: string, variable: string): string {
  return word(`${root}/previews/*/current`).replace(/\*(?=\/current"?$)/, (): string => variable);
}
