# shellcheck shell=bash
# recover and reset.

serve_recover() {
  need mode reason
  require_fit_hooks
  settle admit_recover prepare_recover || return 0
  after_switch
}

prepare_recover() {
  local release=${decision[release]}
  [[ $release ]] || return 0
  ! decided leave_link || return 0
  if link_is "$release"; then
    ! has_hook after-switch || give_own_inodes "$release"
  else
    prepare_return
  fi
}

serve_reset() {
  need expect_generation generation reason
  settle admit_reset
}
