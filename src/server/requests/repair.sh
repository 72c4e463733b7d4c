# recover and reset.

serve_recover() {
  need mode reason
  require_fit_hooks
  if settle admit_recover prepare_recover; then after_switch; fi
}

prepare_recover() {
  local release=${decision[release]}
  if [[ -z $release ]] || decided leave_link; then return; fi
  if ! link_is "$release"; then
    prepare_return
  elif has_hook after-switch; then
    unshare_for_hook "$release"
  fi
}

serve_reset() {
  need expect_generation generation reason
  settle admit_reset
}
