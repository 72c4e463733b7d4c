# shellcheck shell=bash

serve_verify() {
  local pinned=''
  lock_and_observe
  ! pin_release "${state[live]}" || pinned=true
  unlock
  require_own_binding || return 0
  require_settled || return 0
  admit 'done' release "${state[live]}"
  if [[ $pinned ]]; then
    inspect_release "${state[live]}" deep || fail inspect "${state[live]}"
    ! found_anything || verdict unverified damaged
    send_inspection
  fi
  send_check_facts
}
