# rollback, and propose: the same rules with nothing carried out, by which several servers agree on one target.

serve_rollback() {
  need expect reason
  if has target; then need generation step; else resolve_expectation; fi
  require_fit_hooks
  settle admit_rollback prepare_return
  if outcome_is rolled-back already-live && ! has hold; then after_switch; fi
}

serve_propose() {
  need expect
  # A switch in progress looks unsettled. Only that is worth waiting for the lock.
  if ! state_is settled; then observe_at_rest; fi
  resolve_expectation
  if state_is settled && [[ -f journal.jsonl ]]; then send_output intents list_intents; fi
  admit_rollback
}

# They tell the client at which position each release was last live.
list_intents() { filter_lines -F '"event":"intent"' journal.jsonl | tail -n 1000; }

resolve_expectation() {
  if [[ ${request[expect]} == current ]]; then
    need to
    if ! is_called "${state[live]}" "${request[to]}"; then expect_release "${state[live]:-nothing}"; fi
  fi
}

prepare_return() {
  local release=${decision[release]}
  use_release "$release"
  if ! has allow_damaged; then object_if_damaged "$release"; fi
  before_switch
}
