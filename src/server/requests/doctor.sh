# doctor: facts about the server. It only reads.

serve_doctor() {
  local nearest=$root_path space shared path databases=()
  observe_at_rest
  admit 'done'
  if state_is settled; then require_binding; fi
  while [[ ! -e $nearest ]]; do nearest=${nearest%/*} nearest=${nearest:-/}; done
  send_unwritable "$nearest" "$root_path"/{releases,previews,rescued,journal.jsonl,.pawl,.pawl/meta}
  if [[ -d $root_path/releases ]]; then nearest=$root_path/releases; fi
  send_closed "$nearest"
  send_selinux_label "$nearest"
  send_unfit_hooks
  space=$(free_space "$nearest") || fail read "$nearest"
  send space "$space"
  if has_tool zstd; then send zstd true; fi
  if has_root; then send_leftovers; fi
  if has_root; then send_open_locks; fi
  read_shared shared "${state[live]}"
  for path in "${shared[@]}"; do
    if [[ ! -e $root_path/shared/$path ]]; then send lost_shared "$path"; fi
  done
  find_stuck_databases databases
  send_each sqlite "${databases[@]}"
  send_check_facts
}

send_open_locks() {
  local open
  if [[ -e deploy.lock ]] && ! is_older_root; then
    open=$(walk deploy.lock -perm /066 -printf .; walk .pawl -maxdepth 0 -perm /011 -printf .)
    send open_locks "${open:+true}"
  fi
}

send_unwritable() {
  local path
  for path; do
    if [[ -e $path && ! -w $path ]]; then send unwritable "$path"; fi
  done
}

# The directories on the way to a path that other users cannot enter.
send_closed() {
  local path=$1 closed
  while [[ $path ]]; do
    closed=$(walk "$path" -maxdepth 0 ! -perm -001 -printf .) || fail read "$path"
    if [[ $closed ]]; then send closed "$path"; fi
    path=${path%/*}
  done
}

# Only where the policy is enforced.
send_selinux_label() {
  local path=$1 enforcing label
  read_line enforcing /sys/fs/selinux/enforce
  if [[ $enforcing != 1 ]]; then return; fi
  label=$(selinux_label "$path") || label=''
  send selinux_label "${label:-unknown}"
}

send_unfit_hooks() {
  local hook
  for hook in before-switch after-switch; do
    if is_noexec_hook $hook; then
      send noexec_hook "$root_path/hooks/$hook"
    elif is_unfit_hook $hook; then
      send unfit_hook "$root_path/hooks/$hook"
    fi
  done
}
