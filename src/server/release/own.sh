# shellcheck shell=bash
# What makes it safe for a hook to write into a release: inodes of its own before, and a record of what it wrote after.

# Replaces each published file that has another name by a copy. Visitors get the same file at every moment.
unshare_inodes() {
  local release=$1 tree=$PWD/releases/$1 meta=$PWD/.pawl/meta/$1.meta shared
  has_passport "$release" || return 0
  [[ -r $tree && -x $tree ]] || return 0
  # With a writable path it has never shared any.
  [[ ! -s $meta/writable ]] || return 0
  shared=$(inside "$tree" walk_readable -type f -links +1 -printf . -quit) || return
  [[ $shared ]] || return 0
  announce_work assemble "$release"
  remove_workspace
  try_workspace || return
  try_place_for_tree && replace_by_copies "$release" "$tree" "$meta"
  local status=$?
  remove_workspace
  return $status
}

replace_by_copies() {
  local release=$1 tree=$2 meta=$3 list=$workspace_path/shared directories directory skipped=''
  inside "$tree" walk_readable -type f -links +1 -readable -print0 | sorted | also_in files_of placed_records "$meta" >"$list" ||
    return
  make_directories "$workspace_tree" || return
  list_parents <"$list" | mapfile -d '' directories || return
  ((${#directories[@]})) || return 0
  printf '%s\0' "${directories[@]}" | inside "$workspace_tree" make_listed_directories || return
  inside "$tree" duplicate_listed "$workspace_tree" <"$list" || return
  flush_disks "$workspace_tree" || return
  for directory in "${directories[@]}"; do
    # What is mounted there is not the release's.
    share_mount releases "$tree/$directory" || continue
    if [[ -w $tree/$directory || -O $tree/$directory ]]; then
      move_files "$workspace_tree/$directory" "$tree/$directory" || return
    else
      skipped=true
    fi
  done
  [[ -z $skipped ]] || note shared-inodes "$release"
}

list_parents() { filter -o '^.*/' | sorted -u; }

# A directory that was closed is open only for the move.
move_files() {
  local from=$1 to=$2 was_closed='' status=0
  [[ -w $to ]] || was_closed=true
  [[ -z $was_closed ]] || set_mode u+w "$to" || return
  walk "$from" -maxdepth 1 -type f -print0 | move_listed_into "$to" || status=$?
  [[ -z $was_closed ]] || set_mode u-w "$to" || return
  return $status
}

# Before the hook's first run for a release: what is there already is not the hook's.
note_strays() {
  local release=$1 meta=$PWD/.pawl/meta/$1.meta
  open_workspace
  : >"$workspace_path/strays" || fail write .pawl/uploads
  ! was_just_installed "$release" || return 0
  ((${#inspection_strays[@]})) || return 0
  inside "releases/$release" tree_records "$meta" | not_in known_records "$meta" >"$workspace_path/strays" ||
    fail inspect "$release"
}

# After it: whatever differs from what pawl placed is the release's own.
record_own_files() {
  local release=$1 meta=$PWD/.pawl/meta/$1.meta now=$workspace_path/now
  [[ -w $meta ]] || return 0
  open_writable "releases/$release" "$meta"
  # The hook may have written within the seals' own tick, so they are not trusted.
  remove_files "$meta/directory-seal" || fail write "$meta"
  inspect_release "$release" changed || fail inspect "$release"
  if ! found_anything && ((${#inspection_unusable[@]} == 0)) && [[ ! -s $meta/own ]]; then
    seal_directories "$meta"
    return 0
  fi
  seal "$workspace_path" || fail write "$meta"
  seal_directories "$workspace_path" || fail write "$meta"
  inside "releases/$release" tree_records "$meta" >"$now" || fail inspect "$release"
  not_in placed_records "$meta" <"$now" | not_in print_files "$workspace_path/strays" >"$workspace_path/own" || fail write "$meta"
  list_gone "releases/$release" "$meta" "$now" >"$workspace_path/gone" || fail write "$meta"
  # Once it is live, by another job, what appears in it is the site's.
  ! was_ever_live "$release" || return 0
  [[ ! current -ef releases/$release ]] || return 0
  flush_files "$workspace_path"/{own,gone} || fail write "$meta"
  move_into "$meta" "$workspace_path"/{own,gone,seal,directory-seal} || fail write "$meta"
  # Sealed in, strays would be overlooked, and the hook's next run would make them its own.
  [[ ! -s $workspace_path/strays ]] || remove_files "$meta/directory-seal" || fail write "$meta"
  flush_directory "$meta" || fail write "$meta"
}

# All but the writable paths.
tree_records() {
  local meta=$1 writable below
  read_writable writable "$meta"
  pattern_below below "${writable[@]}"
  compose_records hash_files_except "^$below" | filter -v -E "^.{66}$below"
}

hash_files_except() { list_files | filter -v -E "$1" | hash_listed; }

# Below the writable paths too: the new seal hides what the hook did there, and the next release must not take it.
list_gone() {
  local tree=$1 meta=$2 now=$3
  placed_records "$meta" | not_in print_files "$now" | not_in inside "$tree" writable_records "$meta"
}

# Of the files, only those that pawl placed.
writable_records() {
  local meta=$1 writable below
  read_writable writable "$meta"
  ((${#writable[@]})) || return 0
  pattern_below below "${writable[@]}"
  compose_records hash_placed_files "$meta" "^$below"
}

hash_placed_files() {
  local meta=$1 pattern=$2
  list_files | filter -E "$pattern" | sorted | also_in files_of placed_records "$meta" | hash_listed
}
