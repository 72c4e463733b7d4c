# shellcheck shell=bash

serve_status() {
  local path passport
  observe_at_rest
  require_own_binding || return 0
  ! require_settled || admit 'done'
  for path in releases/*; do
    [[ -d $path ]] || continue
    is_name "${path#*/}" || continue
    read_passport passport "${path#*/}"
    send_role "${path#*/}" "$passport"
  done
  send_leftovers
}

send_role() {
  local release=$1 passport=$2 role=other
  if [[ $release == "${state[live]}" ]]; then
    role=live
  elif is_undone "$release"; then
    role=rolled-back
  elif is_in_journal "$release" || was_ever_live "$release"; then
    role=previous
  elif [[ $passport ]]; then
    role=staged
  fi
  send releases "$release $role $passport"
}
