# shellcheck shell=bash
# Packages, certificates and PHP. Each operation ends by itself if the client is stopped, and the next run waits for it.

await_turn() {
  trap : HUP PIPE
  (umask 077 && : >>/run/pawl-setup.lock) || exit
  exec 9</run/pawl-setup.lock
  flock -w 1800 9 || die 'Another run of pawl setup is still at work.'
}

# Shows the command's output only if it fails. Until then it is in a file, so a client that has gone stops nothing.
quietly() {
  local output status=0
  output=$(mktemp) || return
  "$@" </dev/null >"$output" 2>&1 9<&- || status=$?
  if ((status != 0)); then tail -n 12 "$output" >&2; fi
  rm -f "$output"
  return $status
}

# control start|reload SERVICE
control() {
  local action=$1 name=$2
  if [[ -d /run/systemd/system ]]; then quietly systemctl "$action" "$name"; else quietly service "$name" "$action"; fi
}

install_packages() {
  await_turn
  # needrestart would restart other sites' services.
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  # One source that is out of order need not stop the rest. If it matters, the next command says so.
  quietly apt-get update 2>/dev/null
  quietly apt-get install --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=600 \
    -o Dpkg::Options::=--force-confold -- "$@"
}

# A certificate that certbot has already is renewed, so that from now on it is renewed this way.
get_certificate() {
  local host=$1 challenges=$2
  await_turn
  fact refusal with_errors quietly certbot certonly --non-interactive --agree-tos --register-unsafely-without-email \
    --force-renewal --webroot --webroot-path "$challenges" --domain "$host"
  return 0
}

# make_code_user USER GROUP: the group is that of all sites' code.
make_code_user() {
  local user=$1 group=$2
  groupadd --force --system -- "$group" || return
  useradd --system --user-group --groups "$group" --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin -- "$user"
}

# start_pool VERSION SOCKET [FILE TEXT]: a new pool stays only if php-fpm takes it.
start_pool() {
  local version=$1 socket=$2 file=${3-} text=${4-}
  await_turn
  quietly "php-fpm$version" --test || return
  if [[ $file ]]; then install_file "$file" 644 "$text" || return; fi
  if quietly "php-fpm$version" --test && load_php "$version" && await_socket "$socket"; then return; fi
  if [[ $file ]]; then rm -f -- "$file" && load_php "$version"; fi
  die "php-fpm did not open $socket. Its log is /var/log/php$version-fpm.log."
}

load_php() {
  local service=php$1-fpm
  control reload "$service" 2>/dev/null || control start "$service"
}

await_socket() {
  local socket=$1 tries
  for ((tries = 0; tries < 300; tries++)); do
    if [[ -S $socket ]]; then return 0; fi
    sleep 0.1
  done
  return 1
}
