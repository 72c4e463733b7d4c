# shellcheck shell=bash
# Nobody tends previews, so a request that finds one unsettled first recovers it, as an operation of its own.

is_tending_request() { [[ ${request[command]} == @(stage|publish|remove) ]]; }

needs_tending() { is_preview && is_tending_request && may_write && ! state_is settled; }

tend_preview() {
  needs_tending || return 0
  on_own_behalf recover '"The preview was not settled"' recover_preview
}

recover_preview() {
  if settle admit_tending; then
    run_owed_hook
  elif ! outcome_is 'done'; then
    abort "${decision[outcome]}" "${decision[cause]}"
  fi
}

# The job that was cut short did not live to run it.
run_owed_hook() {
  note tended "$preview_name"
  if [[ -z ${state[live]} ]]; then
    run_removal_hook
  elif has_hook after-switch && pin_release "${state[live]}"; then
    give_own_inodes "${state[live]}"
    run_hook after-switch "${state[live]}" "${journal_past[0]-}"
  fi
}

# on_own_behalf COMMAND REASON FUNCTION: calls the function with a request that pawl makes itself, marked `own`.
# The client's request and its decision are hidden meanwhile, and are as they were afterwards.
on_own_behalf() {
  local command=$1 reason=$2 work=$3 op who=${request[who]-}
  local lock_timeout=${request[lock_timeout]-0} hook_timeout=${request[hook_timeout]-60}
  random_hex op
  local -A decision=() prepared=() request=([command]=$command [reason]=$reason [op]=$op [who]=$who
    [own]=true [lock_timeout]=$lock_timeout [hook_timeout]=$hook_timeout)
  clear_decision
  "$work"
}
