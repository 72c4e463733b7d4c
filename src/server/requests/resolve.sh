# resolve: after a lost reply. Once the id is cancelled and the lock has been free, the journal has the whole truth about it.

readonly result_pattern='"event":"result","command":"([a-z]+)","outcome":"([a-z-]+)"(,"cause":"([a-z-]+)")?(,"previous":"([^"]+)")?(,"release":"([^"]+)")?'

serve_resolve() {
  local record
  need op
  if has_state_directory; then cancel_operation; fi
  observe_at_rest
  record=$(find_record "${request[op]}" 'intent|result') || fail read journal.jsonl
  if [[ $record =~ $result_pattern ]]; then
    decide outcome "${BASH_REMATCH[2]}" cause "${BASH_REMATCH[4]}" previous "${BASH_REMATCH[6]}" release "${BASH_REMATCH[8]}"
    resume "${BASH_REMATCH[1]}"
  elif [[ -z $record ]] || state_is uninitialised; then
    verdict failed cancelled
  else
    verdict unknown stopped
  fi
}

cancel_operation() {
  await_probe
  ensure_directories .pawl/cancelled || fail write .pawl/cancelled
  ensure_file ".pawl/cancelled/${request[op]}"
}

# Does what the first script may not have lived to do.
resume() {
  local command=$1
  flush_journal
  act_for "$command"
  if [[ $command == remove ]]; then
    run_removal_hook || send hook_failed true
  elif [[ $command == @(publish|rollback|recover) && ${decision[release]} == "${state[live]}" ]]; then
    if outcome_is accepted rolled-back already-live 'done'; then after_switch; fi
  fi
}
