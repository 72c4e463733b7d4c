# The locked section: every change to `current`, the generation, the binding or the freeze passes through here.

# What the slow work was last done for, and the cause for refusing that it found.
declare -A prepared=([prepare_for]='' [objection]='')

# Returns 1, having changed nothing, if the slow work must first be done for what the rules now choose, or a preview
# must first be recovered.
locked_section() {
  local rules=$1
  if ! is_locked; then lock_and_observe; fi
  apply_rules "$rules"
  if needs_preparing || preview_needs_recovery; then
    unlock
    return 1
  fi
  if is_to_be_committed; then
    migrate_root
    write_intent
    write_counter
    write_earlier
    write_link
    write_settings
    read_back
    write_result
  else
    record_decision
  fi
  unlock
}

# settle RULES [PREPARE]: decides the request and carries it out. Returns 0 if it was admitted.
# PREPARE is the slow work, such as hashing and hooks. It runs without the lock, for rules that set `prepare_for`.
settle() {
  local rules=$1 prepare=${2-}
  if ! has dry_run; then need op; fi
  # The request that follows a held one finds its work done.
  if [[ ${prepared[held]-} != "${request[command]}" ]]; then prepared=([prepare_for]='' [objection]=''); fi
  if [[ $prepare ]]; then apply_rules "$rules"; fi
  while :; do
    if needs_preparing; then
      prepared=([prepare_for]=${decision[prepare_for]} [objection]='')
      "$prepare"
    fi
    if locked_section "$rules"; then break; fi
    recover_preview
  done
  prepared[held]=''
  if is_held; then prepared[held]=${request[command]}; fi
  decided admitted
}

# With several servers, each is first asked whether it would admit a request. That does all but the switch.
is_held() { has hold && outcome_is accepted rolled-back already-live; }

apply_rules() {
  local rules=$1
  clear_decision
  if has_root && [[ -e .pawl/cancelled/${request[op]-none} ]]; then fail cancelled; fi
  if "$rules" && has_objection && ! needs_preparing; then verdict refused "${prepared[objection]}"; fi
}

needs_preparing() { decided admitted && [[ ${decision[prepare_for]} != "${prepared[prepare_for]}" ]]; }

object() { prepared[objection]=$1; }

has_objection() { [[ ${prepared[objection]} ]]; }
