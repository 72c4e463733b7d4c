# Which releases may be retired. Of a site, only those with a passport are. Each choose_* fills the array that it is given.

# All that --keep-releases does not spare.
choose_surplus() {
  local -n surplus=$1
  local release forgotten tried spared room=${request[keep]}
  surplus=()
  if ! state_is settled; then return; fi
  list_needed spared
  list_forgotten forgotten
  for release in "${journal_past[@]}" "${forgotten[@]}"; do
    if has_passport "$release" && [[ -d releases/$release ]] && ((--room > 0)); then spared+="$release "; fi
  done
  list_tried tried
  for release in .pawl/meta/*.meta; do
    release=${release##*/} release=${release%.meta}
    if ! has_passport "$release" || [[ -e releases/$release && $spared == *" $release "* ]]; then continue; fi
    if [[ ! -e releases/$release || " ${tried[*]:${request[keep]}} " == *" $release "* ]] || ! could_be_accepted "$release"; then
      surplus+=("$release")
    fi
  done
}

# The releases that a publish did not get live, latest first.
list_tried() {
  local array=$1 path role
  mapfile "$array" </dev/null
  for path in releases/*; do
    read_role role "${path#*/}"
    if [[ $role == tried ]]; then insert_in_order "$array" "${path#*/}" is_newer_upload; fi
  done
}

# Of the surplus, the ones that were never live.
choose_losers() {
  local -n losers=$1
  local release unspared
  losers=()
  choose_surplus unspared
  for release in "${unspared[@]}"; do
    if was_never_live "$release"; then losers+=("$release"); fi
  done
}

# All that a removed preview holds, unless a pipeline has come since.
choose_all() {
  local -n all=$1
  all=()
  if [[ ${state[link]} == none ]] && has_ended lease; then
    all=(.pawl/meta/*.meta)
    all=("${all[@]##*/}")
    all=("${all[@]%.meta}")
  fi
}

# The staged releases of older pipelines, oldest first. They go only when space is short.
choose_waiting() {
  local array=$1 path release spared
  mapfile "$array" </dev/null
  if ! state_is settled; then return; fi
  list_needed spared
  for path in releases/*; do
    release=${path#*/}
    if ! has_passport "$release" || [[ $spared == *" $release "* ]] || is_in_journal "$release"; then continue; fi
    if could_be_accepted "$release" && ((${release%-*} < request[pipeline])); then
      insert_in_order "$array" "$release" is_older_upload
    fi
  done
}

# The live release, both rollback targets, and any release that an adopted site lies inside. With a space on each side.
list_needed() {
  local variable=$1 before undo_target release place releases needed
  find_release_before before
  find_undo_target undo_target
  needed=" ${state[live]} $before $undo_target "
  for release in "${state[live]}" "${journal_past[@]}"; do
    if [[ ! -L releases/$release ]]; then continue; fi
    releases=$(realpath -m -- releases) || fail read releases
    place=$(realpath -m -- "releases/$release") || fail read releases
    place=${place#"$releases"/}
    needed+="${place%%/*} "
  done
  printf -v "$variable" %s "$needed"
}

# A reset leaves releases above the generation that have had their turn, or are another project's.
could_be_accepted() {
  local release=$1 passport
  ((${release%-*} > ${state[counter]:-0})) || return
  if ! predates_reset "$release"; then return 0; fi
  read_passport passport "$release"
  ! was_ever_live "$release" && [[ $passport == *",\"project\":${state[project]},\"stream\":${state[stream]},"* ]]
}
