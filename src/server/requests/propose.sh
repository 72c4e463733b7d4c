# shellcheck shell=bash
# propose: what this server alone would make of a rollback. The client takes the leader's answer to all. It only reads.

serve_propose() {
  local release
  need expect
  observe_at_rest
  resolve_expectation
  admit_rollback
  send kind "${decision[kind]-${journal[last]}}" last_replaced "${journal_past[0]-}"
  for release in "${state[live]}" "${journal_past[@]}"; do
    if has to; then
      ! is_called "$release" "${request[to]}" || send targets "$release"
    else
      is_undone "$release" || send targets "$release"
    fi
  done
}
