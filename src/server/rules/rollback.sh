# shellcheck shell=bash
# A rollback is a switch to a release that has been live. The generation stays. Its kinds:
#
#   rollback        to the default target
#   rollback-auto   the same, but after a failed check, and not by a person
#   rollback-to     to another, earlier release
#   return          forward to a later release, which marks nothing as rolled back

admit_rollback() {
  local target kind=rollback
  require_settled || return
  require_binding || return
  if is_repeated_rollback; then
    decide release "${state[live]}"
    verdict already-live retry || return
  fi
  is_called "${state[live]}" "${request[expect]}" || verdict refused not-expected || return
  find_rollback_target target
  ! has automatic || kind=rollback-auto
  if has to; then
    ! is_called "${state[live]}" "${request[to]}" || verdict refused target-is-live || return
    is_called "$target" "${request[to]}" || kind=rollback-to
    [[ $kind != rollback-to ]] || find_in_past target "${request[to]}"
    [[ $target ]] || verdict refused never-live || return
    ! is_later "$target" "${state[live]}" || kind='return'
  fi
  [[ $target ]] || verdict refused no-target || return
  decide release "$target"
  [[ -d releases/$target ]] || verdict refused gone || return
  admit rolled-back kind "$kind" generation "${state[counter]}" step $((journal[step] + 1)) basis "$target"
}

# Users name a release by its name or by its pipeline id.
is_called() {
  local release=$1 word=$2
  [[ $release != "$word" ]] || return 0
  [[ ${release%-*} == "$word" ]] && is_numbered "$release"
}

is_repeated_rollback() {
  if has to; then
    is_called "${state[live]}" "${request[to]}" || return
    [[ ${request[expect]} != current ]] || return 0
    [[ ${journal[last]} == @(rollback*|return) ]] || return
  else
    [[ ${journal[last]} == @(rollback|rollback-auto) ]] || return
  fi
  is_called "${journal_past[0]-}" "${request[expect]}" && ! is_called "${state[live]}" "${request[expect]}"
}

# The release that was live most recently, and was not rolled back.
find_rollback_target() {
  local variable=$1 release
  for release in "${journal_past[@]}" ''; do
    is_undone "$release" || break
  done
  # A site keeps a way back even with --keep-releases 1.
  if is_preview && [[ ${request[keep]-} == 1 ]]; then release=''; fi
  printf -v "$variable" %s "$release"
}

find_in_past() {
  local variable=$1 word=$2 release
  for release in "${journal_past[@]}" ''; do
    ! is_called "$release" "$word" || break
  done
  printf -v "$variable" %s "$release"
}

# Adopted releases come first, then those from before a reset, and within each group the numbers decide.
is_later() {
  local release=$1 other=$2
  has_passport "$release" || return
  has_passport "$other" || return 0
  if predates_reset "$release"; then
    predates_reset "$other" || return
  elif predates_reset "$other"; then
    return 0
  fi
  ((${release%-*} > ${other%-*}))
}
