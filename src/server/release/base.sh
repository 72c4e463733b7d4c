# shellcheck shell=bash
# The base of an upload: the release whose files the client need not send again.
#
#   name, tree, meta   the release, and where it and its records are
#   examined           when it was inspected, in seconds
#   pristine           set if that found nothing
#   listing            the process that lists the reused files
declare -A base=([name]='')
# The ./paths that cannot be taken from it. "." stands for all.
base_unusable=()

has_base() { [[ ${base[name]} ]]; }

# This pipeline's own staged release, else the latest upload that is live or could still be.
choose_base() {
  local staged path latest=${state[live]} release
  base=([name]='') base_unusable=()
  unpin_releases
  find_staged staged
  for path in releases/*; do
    release=${path#*/}
    has_passport "$release" || continue
    could_be_accepted "$release" || continue
    ! is_newer_upload "$release" "$latest" || latest=$release
  done
  for release in "$staged" "$latest" "${state[live]}" "${journal_past[@]}"; do
    ! use_base "$release" || return 0
  done
  ! is_preview || borrow_base
}

use_base() {
  local release=$1
  pin_release "$release" || return
  base=([name]=$release [tree]=$PWD/releases/$release [meta]=$PWD/.pawl/meta/$release.meta)
}

# Whether some of its files are likely to be unusable.
base_is_written_to() { [[ -s ${base[meta]}/writable || -s ${base[meta]}/gone ]]; }

examine_base() {
  local sum gone=()
  has_base || return 0
  [[ -z ${base[examined]-} ]] || return 0
  printf -v 'base[examined]' '%(%s)T' -1
  # Whatever goes wrong here costs only a larger upload.
  base_unusable=(.)
  announce_work inspect "${base[name]}"
  inspect_tree "${base[tree]}" "${base[meta]}" changed 2>/dev/null || return 0
  if ((${#inspection_unusable[@]})); then
    # The fault may be in the manifest itself, and then no plan would fit it.
    sum=$(hash_input <"${base[meta]}/manifest") || return 0
    [[ $sum == "${base[name]#*-}"* ]] || return 0
  fi
  [[ ! -s ${base[meta]}/gone ]] || files_of print_files "${base[meta]}/gone" | mapfile -d '' gone || return 0
  base_unusable=("${inspection_unusable[@]}" "${gone[@]}")
  found_anything || base[pristine]=true
}

send_unusable() { ((${#base_unusable[@]} == 0)) || send_output unusable printf '%s\0' "${base_unusable[@]}"; }

# Two releases share inodes only where nothing is known to write into either.
may_share_inodes() {
  [[ ${base[pristine]-} && -O ${base[tree]} ]] || return
  [[ ! -s ${base[meta]}/writable && ! -s ${base[meta]}/own ]] || return
  ! has writable && ! has_any_hook
}

# The functions below run in the workspace.

# Returns 1 if the plan asks for what the base cannot give. The reused files are listed in the background.
select_from_base() {
  local recipes=(plan/*.pieces) lists=(-)
  base[listing]=''
  : >reused || fail upload
  [[ -s plan/keep || ${#recipes[@]} != 0 ]] || return 0
  has_base || return
  list_reused &
  base[listing]=$!
  if ((${#base_unusable[@]})); then
    await_reused || return
    lists+=(reused-paths)
  elif ((${#recipes[@]} == 0)); then
    return 0
  fi
  # Only the base's own unaltered files may be read, so no path leads through a link.
  filter -h -v -x '/dev/fd/5/[0-9]*' /dev/null "${recipes[@]}" | sorted -u "${lists[@]}" | not_in list_usable >forbidden ||
    fail upload
  [[ ! -s forbidden ]]
}

# plan/keep has a mark for each record of the base's manifest: "k" if that file is unchanged.
# Lists those files in `reused` and `reused-paths`, and any other mark in `forged`.
list_reused() {
  filter -v -x '[k-]' plan/keep >forged || return
  side_by_side plan/keep "${base[meta]}/manifest" | filter '^k[0-9a-f]' | columns 2- >reused || return
  columns 67- <reused | sorted >reused-paths
}

await_reused() {
  [[ -z ${base[listing]} ]] || wait "${base[listing]}" || fail upload
  base[listing]=''
  [[ ! -s forged ]]
}

list_usable() {
  if ((${#base_unusable[@]} == 0)); then
    files_of print_files "${base[meta]}/manifest"
  elif [[ ${base_unusable[0]} != . ]]; then
    files_of print_files "${base[meta]}/manifest" | not_in list_unusable
  fi
}

list_unusable() { printf '%s\0' "${base_unusable[@]}" | sorted; }

# A recipe gives part of the archive: its pieces joined, or a zstd patch to them.
follow_recipes() {
  local pieces patch dictionary=old1 patching=''
  for pieces in plan/*.pieces; do
    patch=${pieces%.*}.patch
    # The next patch's dictionary is joined while the last patch is being applied.
    [[ ! -f $patch ]] || join_pieces "$pieces" >$dictionary || return
    [[ -z $patching ]] || wait "$patching" || return
    patching=''
    if [[ -f $patch ]]; then
      apply_patch $dictionary <"$patch" &
      patching=$!
      if [[ $dictionary == old1 ]]; then dictionary=old2; else dictionary=old1; fi
    else
      join_pieces "$pieces" || return
    fi
  done
  [[ $patching ]] || return 0
  wait "$patching" && remove_files old1 old2
}

# A piece is a ./file of the base, or /dev/fd/5/N for the plan's file N.
join_pieces() { inside "${base[tree]}" print_listed <"$1" 5<plan; }

# Puts the unchanged files into the new tree, and lists in `edited` those that were edited after the examination.
# Linking changes an inode's time, so then they must be looked for first.
reuse_files() {
  if may_share_inodes; then
    list_edited_since_examination >edited || return
    inside "${base[tree]}" link_listed "$workspace_tree" <reused-paths 2>/dev/null && return
  fi
  # A link fails for a file that was sent too, but a copy would take its place.
  sorted received | also_in print_files reused-paths >forbidden || return
  [[ ! -s forbidden ]] || return
  inside "${base[tree]}" copy_listed "$workspace_tree" <reused-paths || return
  inside "$workspace_tree" set_mode_listed 644 <reused-paths || return
  filter "^$no_hash x" "${base[meta]}/manifest" | columns 67- | also_in print_files reused-paths |
    inside "$workspace_tree" set_mode_listed 755 || return
  list_edited_since_examination >>edited
}

list_edited_since_examination() {
  local test
  suspect_test test "${base[meta]}" changed
  inside "${base[tree]}" walk_readable -type f "${test[@]}" -newerct "@$((base[examined] - 1))" -print0 |
    rehash_reused "${base[tree]}"
}

# Of the paths on stdin, the records of those that are reused and do not have the content that the plan expects.
rehash_reused() {
  local tree=$1 paths
  mapfile -d '' -n 1 paths
  ((${#paths[@]})) || return 0
  { printf '%s\0' "${paths[@]}" && print_files; } | sorted | also_in print_files reused-paths | inside "$tree" hash_listed |
    not_in print_files reused
}
