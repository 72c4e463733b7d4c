# shellcheck shell=bash
# What serving a site depends on. It only reads, and what is missing is an empty fact.

# inspect_web CODE_USER ROOT FILE…: the files are setup's own.
inspect_web() {
  local code_user=$1 root=$2 master
  await_turn
  master=$(nginx_master)
  fact system cat /etc/os-release
  # shellcheck disable=SC2016 # the placeholders are dpkg's
  fact packages dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' nginx-common libnginx-mod-http-js
  fact programs type -P nginx certbot openssl zstd setfacl
  fact php_versions list_php_versions
  fact pools print_files /etc/php/*/fpm/pool.d/"$code_user.conf"
  fact php_socket find "/run/php/$code_user.sock" -type s
  fact code_groups id -nG -- "$code_user"
  fact root_acl getfacl --absolute-names --omit-header -- "$root"
  fact ipv6 has_ipv6
  fact port_holders list_port_holders "$master"
  fact files print_files "${@:3}"
  fact certificates print_files /etc/letsencrypt/live/*/fullchain.pem /etc/letsencrypt/renewal/*.conf
  fact nginx_version with_errors nginx -v
  fact nginx_workers list_workers "$master"
  if fact nginx_settings nginx -T; then
    fact unloaded list_unloaded "$master"
  else
    fact nginx_errors with_errors nginx -t
  fi
  return 0
} 2>/dev/null

with_errors() { "$@" 2>&1; }

# The path and the text of each file that is there, each with a NUL.
print_files() {
  local file
  for file; do
    if [[ -f $file ]]; then printf '%s\0' "$file" && tr -d '\0' <"$file" && printf '\0'; fi
  done
}

list_php_versions() {
  local program
  for program in /usr/sbin/php-fpm?*; do
    if [[ -d /etc/php/${program##*fpm}/fpm/pool.d ]]; then echo "${program##*fpm}"; fi
  done
}

# Opening a UDP socket sends nothing.
has_ipv6() { : </dev/udp/::1/9 && echo yes; }

# list_port_holders MASTER: a line of the port and the program, for each socket that listens and is not nginx's.
list_port_holders() {
  local master=$1 address inode holder sockets
  sockets=$(find /proc/[0-9]*/fd -lname 'socket:*' -printf '%l %h\n')
  grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6 | while read -r _ address _ _ _ _ _ _ _ inode _; do
    if grep -qxF "socket:[$inode] /proc/$master/fd" <<<"$sockets"; then continue; fi
    holder=$(grep -m 1 -F "socket:[$inode] " <<<"$sockets")
    holder=${holder#* }
    echo "$((16#${address##*:})) $(cat "${holder%/fd}/comm")"
  done
}

# list_unloaded MASTER: the files of nginx's settings that were edited after its workers started.
list_unloaded() {
  local master=$1 workers now started files follow
  list_workers "$master" | mapfile -t workers
  if ((${#workers[@]} == 0)); then return; fi
  printf -v now '%(%s)T' -1
  started=$((now + 1 - ($(start_of self) - $(start_of "${workers[0]}")) / $(getconf CLK_TCK)))
  nginx -T | sed -n 's/^# configuration file \(.*\):$/\1/p' | mapfile -t files
  # A link may be new, and so may the file that it leads to.
  for follow in -P -H; do find $follow "${files[@]}" -newermt "@$started" ! -newermt "@$((now + 2))"; done
}

# In clock ticks since the boot.
start_of() { sed 's/.*) //' "/proc/$1/stat" | cut -d ' ' -f 20; }
