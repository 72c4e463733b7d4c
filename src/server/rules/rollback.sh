# A rollback is a switch to a release that has been live. It raises the step, and the generation stays. Its kinds:
#
#   rollback        to the default target
#   rollback-auto   the same, but after a failed check, and not by a person
#   rollback-to     to another, earlier release
#   return          to a later release, or from one that the request does not name; it marks nothing as rolled back
#
# Of several servers one chooses, and the request then brings its `target` and its position to all.

admit_rollback() {
  local target kind generation=${state[counter]} step=$((journal[step] + 1))
  require_settled || return
  require_binding || return
  if has target; then
    generation=${request[generation]} step=${request[step]}
    find_counterpart target "${request[target]}"
    decide release "$target"
    require_next_position "$generation" "$step" || return
    can_catch_up_to "$target" || verdict refused lacks-release || return
  else
    require_expected_release || return
    choose_target || return
    target=${decision[release]}
  fi
  name_rollback_kind kind "$target"
  admit rolled-back kind "$kind" generation "$generation" step "$step" prepare_for "$target"
  # The link stays, and the position is still taken.
  if link_is "$target"; then decide outcome already-live prepare_for ''; fi
}

require_expected_release() {
  if is_repeated_rollback; then
    decide release "${state[live]}"
    verdict already-live retry
  elif ! is_called "${state[live]}" "${request[expect]}"; then
    verdict refused not-expected
  fi
}

is_repeated_rollback() {
  if has to; then
    is_called "${state[live]}" "${request[to]}" || return
    if [[ ${request[expect]} == current ]]; then return 0; fi
    [[ ${journal[last]} == @(rollback*|return) ]] || return
  else
    [[ ${journal[last]} == @(rollback|rollback-auto) ]] || return
  fi
  is_called "${journal_past[0]-}" "${request[expect]}" && ! is_called "${state[live]}" "${request[expect]}"
}

choose_target() {
  local target
  if has automatic; then
    find_release_before target
  else
    find_undo_target target
  fi
  if has to; then
    if is_called "${state[live]}" "${request[to]}"; then verdict refused target-is-live || return; fi
    if ! is_called "$target" "${request[to]}"; then find_in_past target "${request[to]}"; fi
    [[ $target ]] || verdict refused never-live || return
  fi
  [[ $target ]] || verdict refused no-target || return
  decide release "$target"
  [[ -d releases/$target ]] || verdict refused gone
}

name_rollback_kind() {
  local variable=$1 target=$2 usual name=rollback
  if ! is_called "${state[live]}" "${request[expect]}" && ! is_counterpart "${state[live]}" "${request[expect]}"; then
    name='return'
  elif has automatic; then
    name=rollback-auto
  elif is_later "$target" "${state[live]}"; then
    name='return'
  elif has to; then
    find_undo_target usual
    if [[ $target != "$usual" ]]; then name=rollback-to; fi
  fi
  printf -v "$variable" %s "$name"
}

require_next_position() {
  local generation=$1 step=$2
  if ! has_passport "${state[live]}" && ((${#journal_past[@]} == 0)); then
    # A new root's generation comes from its init, and says nothing of what was decided.
    verdict refused lacks-release
  elif ((state[counter] > generation || (state[counter] == generation && journal[step] > step))); then
    verdict stale-rejected superseded
  elif ((state[counter] == generation && journal[step] == step)); then
    if link_is "${decision[release]}"; then verdict already-live retry; else verdict refused diverged; fi
  fi
}

# A release that is only staged here will do, since this server may have missed its switch.
can_catch_up_to() {
  local release=$1
  [[ -d releases/$release ]] || return
  if is_in_journal "$release"; then return 0; fi
  has_passport "$release" && ((${release%-*} <= request[generation]))
}

# Users name a release by its name or by its pipeline id.
is_called() {
  local release=$1 word=$2
  if [[ $release == "$word" ]]; then return 0; fi
  [[ ${release%-*} == "$word" ]] && is_numbered "$release"
}

find_in_past() {
  local variable=$1 word=$2 release
  for release in "${journal_past[@]}" ''; do
    if is_called "$release" "$word"; then break; fi
  done
  printf -v "$variable" %s "$release"
}

# Each server has a name of its own for the site that it adopted.
is_counterpart() {
  local here=$1 given=$2
  [[ $here == "$given" || ($here == adopted-* && $given == adopted-*) ]]
}

find_counterpart() {
  local variable=$1 given=$2 release
  for release in "${state[live]}" "${journal_past[@]}" "$given"; do
    if is_counterpart "$release" "$given"; then break; fi
  done
  if [[ -d releases/$given ]]; then release=$given; fi
  printf -v "$variable" %s "$release"
}
