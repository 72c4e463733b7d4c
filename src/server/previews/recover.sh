# No operator looks after previews, so a request that finds one unsettled first recovers it, as an operation of its own.

is_preview_switch() { [[ ${request[command]} == @(stage|publish|remove) ]]; }

preview_needs_recovery() { is_preview && is_preview_switch && may_write && ! state_is settled; }

recover_preview() {
  if preview_needs_recovery; then by_pawl recover '"The preview was not settled"' settle_preview; fi
}

settle_preview() {
  if ! settle admit_preview_recovery; then
    if ! outcome_is 'done'; then abort "${decision[outcome]}" "${decision[cause]}"; fi
    return
  fi
  note recovered "$preview_name"
  # The job that was cut short did not live to run its hook.
  if [[ -z ${state[live]} ]]; then
    run_removal_hook
  elif has_hook after-switch && use_release "${state[live]}"; then
    unshare_for_hook "${state[live]}"
    run_hook after-switch "${state[live]}" "${journal_past[0]-}"
  fi
}

# by_pawl COMMAND REASON FUNCTION: calls the function with a request that pawl makes itself.
# The client's request and its decision are hidden meanwhile, and are as they were afterwards.
by_pawl() {
  local command=$1 reason=$2 work=$3 op who=${request[who]-}
  local lock_timeout=${request[lock_timeout]-0} hook_timeout=${request[hook_timeout]-60}
  random_hex op
  local -A decision=() prepared=() request=([command]=$command [reason]=$reason [op]=$op [who]=$who
    [by_pawl]=true [lock_timeout]=$lock_timeout [hook_timeout]=$hook_timeout)
  clear_decision
  "$work"
}
