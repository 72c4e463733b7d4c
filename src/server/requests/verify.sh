serve_verify() {
  local damage
  lock_and_observe
  use_release "${state[live]}"
  unlock
  if ! require_binding_if_bound || ! require_settled; then return; fi
  admit 'done' release "${state[live]}"
  find_damage damage "${state[live]}" full
  if [[ $damage == no-records ]]; then
    verdict unverified no-records
  elif found_anything; then
    verdict unverified damaged
  fi
  send_inspection
  send_check_facts
}
