import { debianTree } from "./cache.ts";

const installed = "systemd,systemd-sysv,dbus,openssh-server,sudo,ca-certificates,iproute2,procps,libatomic1";

/** What apt can install on a server. */
const offered = `acl apache2 caddy certbot curl libnginx-mod-http-js mariadb-server nginx openssl php-fpm php-mysql
  wordpress zstd`.split(/\s+/);

// One package at a time, since apt chooses among alternatives by what else is being installed.
const makeRepository = `set -e
for package in ${offered.join(" ")}; do
  apt-get install --yes --download-only --install-recommends -o APT::Keep-Downloaded-Packages=true "$package"
done
cd "$1" && mkdir var/local/debian && mv var/cache/apt/archives/*.deb var/local/debian
(cd var/local/debian && apt-ftparchive packages . > Packages && apt-ftparchive release . > ../Release && mv ../Release .)
echo 'deb [trusted=yes] file:/var/local/debian ./' > etc/apt/sources.list
rm -f etc/apt/apt.conf.d/99mmdebstrap`;

// Nothing may change a server behind a test's back, and sshd listens on the test's network alone.
const quieten = `set -e
cd "$1" && rm etc/ssh/ssh_host_* && mkdir -p etc/systemd/system-generators
ln -s /dev/null etc/systemd/system-generators/systemd-ssh-generator
chroot . systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer console-getty.service`;

// With its own cli.ini diverted, certbot's package neither replaces the one that names the authority nor asks about it.
const divertCertbotSettings = 'chroot "$1" dpkg-divert --local --no-rename /etc/letsencrypt/cli.ini';

/** The files of a server as it is rented, with a repository of Debian's packages in place of a mirror. */
export const serverTree = (suite) =>
  debianTree(suite, [
    "--variant=minbase",
    `--include=${installed}${suite === "bookworm" ? "" : ",sudo-rs"}`,
    ...["doc", "man", "locale"].map((name) => `--dpkgopt=path-exclude=/usr/share/${name}/*`),
    `--customize-hook=export APT_CONFIG=$MMDEBSTRAP_APT_CONFIG\n${makeRepository}`,
    `--customize-hook=${quieten}`,
    `--customize-hook=${divertCertbotSettings}`,
  ]);
