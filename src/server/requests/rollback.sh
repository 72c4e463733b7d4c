# shellcheck shell=bash

serve_rollback() {
  need expect reason
  require_fit_hooks
  if [[ ${request[expect]} == current ]]; then
    need to
    is_called "${state[live]}" "${request[to]}" || expect_release "${state[live]:-nothing}"
  fi
  settle admit_rollback prepare_return
  ! outcome_is rolled-back already-live || after_switch
}

# Before going back to a release, all of it is hashed again.
prepare_return() {
  local release=${decision[release]}
  if pin_release "$release" && ! has allow_damaged; then object_if_altered "$release" deep; fi
  before_switch
}
