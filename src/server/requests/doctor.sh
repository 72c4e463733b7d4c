# shellcheck shell=bash
# doctor: facts about the server. It only reads.

serve_doctor() {
  local nearest=$root_path hook space
  observe_at_rest
  admit 'done'
  ! state_is settled || require_binding
  while [[ ! -e $nearest ]]; do nearest=${nearest%/*} nearest=${nearest:-/}; done
  send_unwritable "$nearest" "$root_path"/{releases,rescued,journal.jsonl,.pawl,.pawl/meta}
  [[ ! -d $root_path/releases ]] || nearest=$root_path/releases
  send_closed "$nearest"
  for hook in before-switch after-switch; do
    ! is_unfit_hook $hook || send unfit_hook "$root_path/hooks/$hook"
  done
  space=$(free_space "$nearest") || fail read "$nearest"
  send space "$space"
  ! has_tool zstd || send zstd true
  ! has_root || send_leftovers
  send_check_facts
}

send_unwritable() {
  local path
  for path; do
    [[ ! -e $path || -w $path ]] || send unwritable "$path"
  done
}

# The directories on the way to a path that other users cannot enter.
send_closed() {
  local path=$1 closed
  while [[ $path ]]; do
    closed=$(walk "$path" -maxdepth 0 ! -perm -001 -printf .) || fail read "$path"
    [[ -z $closed ]] || send closed "$path"
    path=${path%/*}
  done
}
