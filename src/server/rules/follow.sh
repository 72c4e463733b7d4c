# shellcheck shell=bash
# A rollback on several servers. Each is given one release and one position, and takes them unless it is further on.

admit_following() {
  local target kind='return' place=("${request[generation]}" "${request[step]}")
  require_settled || return
  require_binding || return
  find_counterpart target "${request[to]}"
  decide release "$target"
  # A new root's generation comes from its init, and says nothing of what was decided.
  has_published || verdict refused lacks-release || return
  ! is_beyond "${place[@]}" || verdict stale-rejected superseded || return
  if [[ "${state[counter]} ${journal[step]}" == "${place[*]}" ]]; then
    link_is "$target" || verdict refused diverged || return
    verdict already-live retry || return
  fi
  can_follow_to "$target" || verdict refused lacks-release || return
  # Only the release that the leader took back counts as rolled back.
  ! is_counterpart "${state[live]}" "${request[undoes]-}" || kind=${request[kind]}
  admit rolled-back kind "$kind" generation "${place[0]}" step "${place[1]}" basis "$target"
  ! link_is "$target" || decide outcome already-live basis ''
}

has_published() { has_passport "${state[live]}" || ((${#journal_past[@]})); }

is_beyond() {
  local generation=$1 step=$2
  ((state[counter] > generation || (state[counter] == generation && journal[step] > step)))
}

# A release that is only staged here will do, since this server may have missed its switch.
can_follow_to() {
  local release=$1
  [[ -d releases/$release ]] || return
  ! is_in_journal "$release" || return 0
  has_passport "$release" && ((${release%-*} <= request[generation]))
}

# Each server has a name of its own for the site that it adopted.
is_counterpart() {
  local own=$1 given=$2
  [[ $own == "$given" || ($own == adopted-* && $given == adopted-*) ]]
}

find_counterpart() {
  local variable=$1 given=$2 release
  for release in "${state[live]}" "${journal_past[@]}" "$given"; do
    ! is_counterpart "$release" "$given" || break
  done
  [[ ! -d releases/$given ]] || release=$given
  printf -v "$variable" %s "$release"
}
