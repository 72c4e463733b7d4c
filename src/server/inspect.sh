# shellcheck shell=bash
# Requests that look at the root, and the record of an HTTP check.

serve_look() {
  observe
  outcome='done'
}

serve_checked() {
  need op release check
  candidate=${in[release]}
  lock
  [[ ! -f journal.jsonl ]] || append_record check
  unlock
  outcome='done'
}

serve_status() {
  local path release role
  lock
  unlock
  require_settled && outcome='done'
  for path in releases/*; do
    release=${path#*/} role=other
    [[ -d $path ]] && is_name "$release" || continue
    read_passport "$release"
    if [[ $release == "$live" ]]; then
      role=live
    elif is_undone "$release"; then
      role=rolled-back
    elif has_been_live "$release"; then
      role=previous
    elif [[ $passport ]]; then
      role=staged
    fi
    put releases "$release $role $passport"
  done
}

serve_history() {
  observe
  outcome='done'
  [[ ! -f journal.jsonl ]] || put_output journal tail -n "${in[limit]-+1}" journal.jsonl
}

serve_verify() {
  lock
  pin "$live"
  unlock
  require_settled || return 0
  outcome='done' candidate=$live
  if has_passport "$live" && find_damage "$live" deep; then
    outcome=unverified cause=damaged
    put_damage
  fi
  unpin
  put_check_facts
}

serve_doctor() {
  local path hook nearest=$root
  if [[ $rooted ]]; then
    lock
    unlock
  else
    observe
  fi
  outcome='done'
  [[ $state != settled ]] || require_binding
  while [[ ! -e $nearest ]]; do nearest=${nearest%/*} nearest=${nearest:-/}; done
  for path in "$nearest" "$root"/{releases,journal.jsonl,.pawl,.pawl/{meta,uploads,cancelled,clock}}; do
    [[ ! -e $path || -w $path ]] || put unwritable "$path"
  done
  path=$nearest
  [[ ! -d $root/releases ]] || path=$root/releases
  while [[ $path ]]; do
    [[ -z $(find "$path" -maxdepth 0 ! -perm -001) ]] || put closed "$path"
    path=${path%/*}
  done
  for hook in before-switch after-switch; do
    ! is_unfit_hook $hook || put unfit_hook "$root/hooks/$hook"
  done
  put space "$(df -B1 --output=avail,iavail,itotal -- "$nearest" | tail -n 1)"
  ! type -P zstd >/dev/null || put zstd true
  put_check_facts
}
