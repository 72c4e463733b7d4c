# shellcheck shell=bash
# The operations that only read.

# fact NAME COMMAND…: sends the command's output in base64, and returns its status.
fact() {
  local name=$1 value status=0
  value=$("${@:2}" | base64 | tr -d '\n') || status=$?
  printf '\npawl-fact %s %s\n' "$name" "$value"
  return $status
}

# Any of these may be missing on a good server, so a failure is only an empty fact.
inspect_system() {
  local user=$1 web_user
  fact programs type -P sshd nginx caddy apache2 httpd runuser useradd
  fact account getent passwd "$user"
  fact groups id -nG -- "$user"
  fact defaults useradd -D
  fact lock lock_of "$user"
  web_user=$(sed -n 's/^\s*user\s\+\([a-z_][a-z0-9_-]*\).*/\1/p' /etc/nginx/nginx.conf)
  fact nginx_group id -ng -- "$web_user"
  fact web_groups getent group www-data nginx apache http caddy
  fact sshd sshd -T -C "user=$user,host=runner.invalid,addr=192.0.2.1"
  fact host_keys host_keys
  return 0
} 2>/dev/null

lock_of() { getent shadow "$1" | cut -d: -f2 | cut -c1 | tr -cd '!'; }

host_keys() {
  local key file
  sshd -T | while read -r key file; do
    if [[ $key == hostkey ]]; then ssh-keygen -y -f "$file" </dev/null; fi
  done
}

inspect_place() {
  local root=$1 script=$2 plain
  if [[ -e $script.pub ]]; then fact recorded_keys cat -- "$script.pub" || exit; fi
  if [[ -e $script ]]; then fact script cat -- "$script" || exit; fi
  if ! plain=$(follow_roots_links "$root"); then
    fact link printf %s "$plain"
    return
  fi
  fact parents describe_parents "$plain" || exit
  [[ -e $plain ]] || return 0
  fact root describe "$plain" || exit
  fact first_entry first_entry "$plain" || exit
  [[ ! -e $plain/current && ! -L $plain/current ]] || fact has_current printf yes
  [[ ! -e $plain/.pawl/binding ]] || fact has_binding printf yes
}

describe() { find "$1" -maxdepth 0 -printf '%y %m %u %g %p\n'; }

describe_parents() {
  local path=${1%/*}
  while [[ $path ]]; do
    [[ ! -e $path ]] || describe "$path" || return
    path=${path%/*}
  done
}

inspect_user() {
  local user=$1 root=$2
  fact authorized_keys as_user "$user" read_authorized_keys || exit
  fact binding as_user "$user" read_binding "$root" || exit
  fact live_web_root as_user "$user" read_live_web_root "$root" || exit
  fact roots as_user "$user" list_own_roots "${root%/*}" || exit
}

read_authorized_keys() {
  local file=.ssh/authorized_keys
  [[ -e $file ]] || return 0
  if [[ ! -f $file ]]; then
    echo "$PWD/$file is not a file." >&2
    return 1
  fi
  head -c 4194304 $file
}

read_binding() { [[ ! -f $1/.pawl/binding ]] || head -c 4096 -- "$1/.pawl/binding"; }

# Nothing, unless pawl published the live release.
read_live_web_root() {
  local live layout web_root
  live=$(readlink -- "$1/current") || return 0
  layout=$1/.pawl/meta/${live##*/}.meta/layout
  if [[ -f $layout ]] && IFS= read -r -n 4096 web_root <"$layout"; then printf %s "${web_root:-.}"; fi
}

inspect_live() {
  local user=$1 root=$2 web_root=$3
  if [[ ! -L $root/current ]]; then return; fi
  fact is_live printf yes
  fact front_pages as_user "$user" list_front_pages "$root/current/$web_root" || exit
  fact untold_app as_user "$user" find_untold_app "$root/current/$web_root" || exit
}

list_front_pages() {
  local name
  for name in index.html index.htm index.php; do
    if [[ -f $1/$name ]]; then echo $name; fi
  done
}

# One page with a script, and no word of it for the web server: an adopted release or an older pawl's has none.
find_untold_app() {
  local pages
  cd -- "$1" 2>/dev/null || return 0
  pages=$(find . -name '*.html' 2>/dev/null | head -n 2)
  if [[ ! -e .pawl-web && $pages == ./index.html ]] && grep -qi '<script[^>]* src' index.html; then echo yes; fi
}

# Searching the whole disk could take minutes, so this looks where sites are kept.
list_own_roots() {
  timeout 20 find "$1/" "$HOME/" /srv/ /var/www/ /opt/ -maxdepth 5 -name releases -prune -o \
    -name .pawl -uid "$EUID" -prune -exec find {} -maxdepth 1 -type f -print0 \; 2>/dev/null
  return 0
}
