# An operator's decisions about a root that is unsettled, or settled on the wrong number.

admit_recover() {
  local kind=${request[mode]} release=${state[live]} generation step=${journal[step]}
  require_initialised || return
  require_binding || return
  if state_is settled; then verdict 'done' unchanged || return; fi
  if [[ ${state[link]} == directory ]]; then verdict refused current-is-directory || return; fi
  mode_applies "$kind" || verdict refused mode || return
  weigh_evidence generation
  if [[ $kind == restore ]]; then
    release=${journal[live]}
  elif [[ $kind == finish ]] || intent_took_effect; then
    kind=${journal[intent_kind]} release=${journal[intent_release]} step=${journal[intent_step]}
    if [[ $kind == reset ]]; then generation=${journal[intent_generation]}; fi
  elif [[ $generation != "${journal[generation]}" ]]; then
    step=0
  fi
  admit 'done' kind "$kind" release "$release" generation "$generation" step "$step" recall true \
    prepare_for "$release ${state[live]}"
  if [[ $kind == keep && ${state[link]} == elsewhere ]]; then
    decide_to_adopt link
    decide leave_link true
  fi
}

mode_applies() {
  local mode=$1
  if [[ ${state[link]} == directory ]]; then return 1; fi
  case $mode in
    finish) state_is interrupted && [[ -d releases/${journal[intent_release]} ]] ;;
    restore) state_is foreign && [[ ${journal[live]} && -d releases/${journal[live]} ]] ;;
    keep) if [[ ${state[link]} == dangling ]]; then ! mode_applies restore; fi ;;
    *) false ;;
  esac
}

# To keep what an intent has already done is to finish it.
intent_took_effect() {
  intent_is_linked || return
  if [[ ${journal[intent_kind]} == reset ]]; then [[ ${state[counter]} == "${journal[intent_generation]}" ]]; fi
}

admit_reset() {
  if is_restricted; then verdict refused restricted || return; fi
  require_settled || return
  [[ ${state[counter]} == "${request[expect_generation]}" ]] || verdict refused other-generation || return
  admit 'done' kind reset release "${state[live]}" generation "${request[generation]}" \
    project "${request[project]-${state[project]}}" stream "${request[stream]-${state[stream]}}"
}
