# shellcheck shell=bash
# Which releases may be retired. Of a site, only those with a passport are. Each choose_* fills the array that it is given.

# All that --keep-releases does not spare.
choose_surplus() {
  local -n surplus=$1
  local release forgotten spared room=${request[keep]}
  local -A counted=()
  surplus=()
  state_is settled || return 0
  list_needed spared
  list_forgotten forgotten
  for release in "${journal_past[@]}" "${forgotten[@]}"; do
    if has_passport "$release" && [[ -d releases/$release ]] && ((--room > 0)); then counted[$release]=true; fi
  done
  for release in .pawl/meta/*.meta; do
    release=${release##*/} release=${release%.meta}
    has_passport "$release" || continue
    if [[ ! -e releases/$release ]]; then
      surplus+=("$release")
    elif [[ -z ${counted[$release]-} && $spared != *" $release "* ]] && ! could_be_accepted "$release"; then
      surplus+=("$release")
    fi
  done
}

# Of those, the ones that were never live.
choose_losers() {
  local -n losers=$1
  local release unspared
  losers=()
  choose_surplus unspared
  for release in "${unspared[@]}"; do
    ! is_known_as_staged "$release" || losers+=("$release")
  done
}

# All that a removed preview holds, unless a pipeline has come since.
choose_all() {
  local -n all=$1
  local meta
  all=()
  [[ ${state[link]} == none ]] || return 0
  has_ended lease || return 0
  for meta in .pawl/meta/*.meta; do
    meta=${meta##*/}
    all+=("${meta%.meta}")
  done
}

# The staged releases of older pipelines, oldest first. They go only when space is short.
choose_waiting() {
  local array=$1 path release spared
  mapfile "$array" </dev/null
  state_is settled || return 0
  list_needed spared
  for path in releases/*; do
    release=${path#*/}
    has_passport "$release" || continue
    could_be_accepted "$release" || continue
    [[ $spared != *" $release "* ]] || continue
    ! is_in_journal "$release" || continue
    ((${release%-*} >= request[pipeline])) || insert_in_order "$array" "$release" is_older_upload
  done
}

# The live release, both rollback targets, and any release that an adopted site lies inside. With a space on each side.
list_needed() {
  local variable=$1 before undo_target release place releases needed
  find_release_before before
  find_undo_target undo_target
  needed=" ${state[live]} $before $undo_target "
  for release in "${state[live]}" "${journal_past[@]}"; do
    [[ -L releases/$release ]] || continue
    releases=$(resolve_path releases) || fail read releases
    place=$(resolve_path "releases/$release") || fail read releases
    place=${place#"$releases"/}
    needed+="${place%%/*} "
  done
  printf -v "$variable" %s "$needed"
}

# A reset leaves releases above the generation that have had their turn, or are another project's.
could_be_accepted() {
  local release=$1 passport
  ((${release%-*} > ${state[counter]:-0})) || return
  predates_reset "$release" || return 0
  read_passport passport "$release"
  ! was_ever_live "$release" && [[ $passport == *",\"project\":${state[project]},\"stream\":${state[stream]},"* ]]
}
