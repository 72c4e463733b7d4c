# The plan is the first archive of an upload, and says what to take from the base. These functions run in the workspace.
#
#   plan/keep       a mark for each record of the base's manifest: "k" if that file is unchanged
#   plan/N.pieces   a recipe for part of the release's archive: files to join
#   plan/N.patch    if it is there, a zstd patch to what that gives

# Lists the unchanged files: their records in `reused`, and their paths in `reused-paths`.
list_reused() {
  if [[ ! -s plan/keep ]]; then
    : >reused && : >reused-paths
    return
  fi
  has_base || return
  filter -v -x '[k-]' plan/keep >forged || return
  paste -z -d '' plan/keep "${base[meta]}/manifest" | filter '^k[0-9a-f]' | cut -z -c 2- >reused || return
  paths_of_records <reused | sorted >reused-paths
}

# Whether the plan reads only the base's own unaltered files. So no path leads through a link.
# The unchanged files need no look if the base is whole, and may then still be being listed.
is_plan_possible() {
  local recipes=(plan/*.pieces) lists=(-)
  if ((${#base_unusable[@]})); then
    lists+=(reused-paths)
  elif ((${#recipes[@]} == 0)); then
    return 0
  fi
  has_base || return
  filter -h -v -x '/dev/fd/5/[0-9]*' /dev/null "${recipes[@]}" | sorted -u "${lists[@]}" | not_in list_usable >forbidden ||
    fail upload
  [[ ! -s forbidden ]]
}

follow_recipes() {
  local pieces patch dictionary=old1 patching=''
  for pieces in plan/*.pieces; do
    patch=${pieces%.*}.patch
    # The next patch's dictionary is joined while the last patch is being applied.
    if [[ -f $patch ]]; then join_pieces "$pieces" >$dictionary || return; fi
    if [[ $patching ]]; then wait "$patching" || return; fi
    patching=''
    if [[ -f $patch ]]; then
      zstd -dcq -D $dictionary <"$patch" &
      patching=$!
      if [[ $dictionary == old1 ]]; then dictionary=old2; else dictionary=old1; fi
    else
      join_pieces "$pieces" || return
    fi
  done
  if [[ $patching ]]; then wait "$patching" && rm -f -- old1 old2; fi
}

# A piece is a ./file of the base, or /dev/fd/5/N for the plan's file N.
join_pieces() { inside "${base[tree]}" xargs -0r cat -- <"$1" 5<plan; }
