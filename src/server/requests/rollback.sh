# shellcheck shell=bash

serve_rollback() {
  local rules=admit_rollback
  need expect reason
  require_fit_hooks
  if has step; then
    need to kind generation
    rules=admit_following
  else
    resolve_expectation
  fi
  settle $rules prepare_return
  has hold || ! outcome_is rolled-back already-live || after_switch
}

resolve_expectation() {
  [[ ${request[expect]} == current ]] || return 0
  need to
  is_called "${state[live]}" "${request[to]}" || expect_release "${state[live]:-nothing}"
}

# Before going back to a release, all of it is hashed again.
prepare_return() {
  local release=${decision[release]}
  if pin_release "$release" && ! has allow_damaged; then object_if_altered "$release" deep; fi
  before_switch
}
