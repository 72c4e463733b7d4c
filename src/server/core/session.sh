# The start of a session.

# The build puts the script's hash here, so that the client can tell an installed script from its own.
readonly script_id=unbuilt
session_restricted=''

# With an argument this is the installed script of a restricted key, and the argument is its root.
greet() {
  if [[ -z ${BASH_EXECUTION_STRING-} ]]; then skip_clients_script "$@"; fi
  read_request || exit 1
  need token protocol root
  use_token "${request[token]}"
  # What follows this line on stderr is ours, and not a login script's.
  printf '%s\n' "$wire_token" >&2
  if ! is_whole; then send incomplete true; fi
  send hello "$wire_protocol" script "$script_id"
  [[ ${request[protocol]} == "$wire_protocol" ]] || fail version "$wire_protocol"
  start_probe
  choose_root "${request[root]}"
  if is_restricted; then require_keys_root "$1"; fi
  if ((EUID == 0)); then become_owner; fi
}

skip_clients_script() {
  local length
  if (($# != 1)) || ! read -r -n 12 -t 30 length || [[ ! $length =~ ^[0-9]{1,6}$ ]]; then
    echo 'This key only runs pawl, as command="SCRIPT ROOT" in authorized_keys.' >&2
    exit 2
  fi
  session_restricted=true
  read -r -N "$length" -t 30 _
}

# A client sends only the head of the script at first, so that the first answer need not wait for all of it.
# The rest follows its first request. scripts/server-script.ts says which functions that holds.
load_rest() {
  local length rest
  if is_whole; then return; fi
  read -r -n 12 -t "$wire_patience" length || exit 1
  rest=$(copy_bytes "$length" | gzip -dcq) || fail read script
  eval "$rest"
}

is_whole() { declare -F keep_up >/dev/null; }

is_restricted() { [[ $session_restricted ]]; }

require_keys_root() {
  local given=$1 allowed
  allowed=$(server_path "$given") || fail root "$given"
  [[ $root_path == "$allowed" ]] || abort refused other-root
}
