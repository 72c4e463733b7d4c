# Where a rollback goes if it names no release. A target may be gone: the rollback is then refused, and jumps no gap.

# For --rollback-unverified: what was live before, whatever it holds.
find_release_before() {
  local variable=$1 release
  for release in "${journal_past[@]}" ''; do
    if may_go_back_to "$release"; then break; fi
  done
  printf -v "$variable" %s "$release"
}

# For a person: back, and to something else.
find_undo_target() {
  local variable=$1 live=${state[live]} release gap=''
  local rejected=("$live")
  for release in "${journal_past[@]}" ''; do
    if ! may_go_back_to "$release"; then
      rejected+=("$release")
      continue
    fi
    if ! is_later "$release" "$live" && ! is_any_again "$release" "${rejected[@]}"; then break; fi
    if [[ ! -d releases/$release ]]; then gap=$release; fi
  done
  # A name that is gone also stands for those removed before it. An adopted site outlasts them all, and may be years older.
  if [[ $gap && $release ]] && ! is_from_pipeline "$release"; then release=$gap; fi
  printf -v "$variable" %s "$release"
}

# `skip` has the releases that other servers have rolled back.
may_go_back_to() {
  local release=$1
  # A site keeps a way back even with --keep-releases 1.
  if is_preview && [[ ${request[keep]-} == 1 ]]; then return 1; fi
  ! is_undone "$release" && [[ " ${request[skip]-} " != *" $release "* ]]
}

# Of a release that is gone, only the name is left to go by.
is_from_pipeline() {
  local release=$1
  if [[ -d releases/$release ]]; then is_pawls_release "$release"; else is_numbered "$release"; fi
}

# Adopted releases come first, then those from before a reset, and within each group the numbers decide.
is_later() {
  local release=$1 other=$2
  is_from_pipeline "$release" || return
  is_from_pipeline "$other" || return 0
  if predates_reset "$release"; then
    predates_reset "$other" || return
  elif predates_reset "$other"; then
    return 0
  fi
  ((${release%-*} > ${other%-*}))
}

is_any_again() {
  local release=$1 other
  for other in "${@:2}"; do
    if is_same_again "$release" "$other"; then return 0; fi
  done
  return 1
}

# Whether two releases have one digest, which ends their names, and are not known to differ in their layout.
is_same_again() {
  local release=$1 other=$2 parts other_parts part
  local -A all_parts=()
  [[ ${release#*-} == "${other#*-}" ]] || return
  is_from_pipeline "$release" || return
  list_layout parts "$release" || return 0
  list_layout other_parts "$other" || return 0
  for part in "${parts[@]}" "${other_parts[@]}"; do all_parts[$part]=true; done
  ((${#all_parts[@]} == ${#parts[@]} && ${#all_parts[@]} == ${#other_parts[@]}))
}

# list_layout ARRAY RELEASE: its web root, and each shared and writable path. Returns 1 if they are not on record.
list_layout() {
  local -n layout_parts=$1
  local meta=.pawl/meta/$2.meta lines shared writable
  [[ -r $meta/layout ]] || return
  mapfile -t lines <"$meta/layout"
  shared=("${lines[@]:1}")
  read_writable writable "$meta"
  # shellcheck disable=SC2034 # the caller's array
  layout_parts=("web-root ${lines[0]-}" "${shared[@]/#/shared }" "${writable[@]/#/writable }")
}
