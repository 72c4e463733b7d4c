# shellcheck shell=bash
# Takes retired releases apart. Only what pawl knows, and finds unchanged, is deleted, and by name. Whatever is left then
# is rescued, so a file that appears at the last moment is safe too. A name here is RELEASE.ID.

# The trees and records of those that holds_precious found as pawl had left them.
dismantle_untouched=()

# dismantle_retired WHICH: all, or only the "precious" ones, which hold something to rescue.
dismantle_retired() {
  local which=$1 metas=(.pawl/meta/*.retired) meta name turn patience=$wire_patience
  ((${#metas[@]})) || return 0
  [[ $which == all ]] || patience=10
  # One at a time: of two releases that share a file, the second must see that it has the last name.
  exec {turn}<.pawl/meta || return
  if take_flock "$patience" "$turn"; then
    read_mounts
    for meta in "${metas[@]}"; do
      name=${meta##*/} name=${name%.retired}
      [[ -d $meta ]] || continue
      [[ $which == all ]] || holds_precious "$name" || continue
      dismantle_unless_pinned "$name"
    done
  fi
  exec {turn}<&-
}

# It only decides whether the job waits for the rescue, and so can tell of it.
holds_precious() {
  local tree=releases/.$1 meta=$PWD/.pawl/meta/$1.retired size changed
  [[ -d $tree && -w $tree ]] || return
  read_line size "$meta/size"
  announce inspect "${size:-unknown}"
  if is_untouched "$tree" "$meta" glance; then
    dismantle_untouched+=("$tree" ".pawl/meta/$1.retired")
    return 1
  fi
  inspect_tree "$tree" "$meta" written || return 0
  ((${#inspection_altered[@]} + ${#inspection_strays[@]} == 0)) || return 0
  [[ -s $meta/own ]] || return
  changed=$(inside "$tree" list_edited own_records "$meta" -cnewer "$meta/seal" | filter -c '') || return 0
  ((changed))
}

is_found_untouched() { [[ " ${dismantle_untouched[*]} " == *" $1 "* && -O $1 ]]; }

dismantle_unless_pinned() {
  local name=$1 pin
  exec {pin}<".pawl/meta/$name.retired" || return
  if take_flock 0 "$pin" && ! holds_mount ".$name"; then
    if is_preview; then discard_retired "$name"; else dismantle "$name"; fi
  fi
  exec {pin}<&-
}

dismantle() {
  local name=$1 tree=$PWD/releases/.$1 meta=$PWD/.pawl/meta/$1.retired precious
  if [[ -d $tree && ! -L $tree ]]; then
    open_directories "$tree"
    [[ -w $tree ]] || return
    discard_writable "$tree" "$meta"
    # Without its records, nothing in it is known.
    [[ ! -f $meta/manifest ]] || inside "$tree" remove_known "$meta" || return
    allow_status_1 walk "$tree" -depth -type d -empty -delete || return
  fi
  if [[ -d $tree ]]; then
    precious=$(inside "$tree" list_precious "$meta" | filter -c '') || return
    # What is left could not be deleted, and stays as a remnant.
    ((precious)) || return
    if ! rescue "$name"; then
      note unrescued "${name%%.*}"
      return 1
    fi
  fi
  remove_trees "$meta"
}

# What cannot be deleted is moved beside the tree, so that it is not rescued with the rest.
discard_writable() {
  local tree=$1 meta=$2 paths path
  read_writable paths "$meta"
  for path in "${paths[@]}"; do
    is_plain_directory "$tree" "$path" || continue
    remove_trees "$tree/$path" || rename "$tree/$path" "$tree.$RANDOM.waste"
  done
}

# The whole list is made before anything is deleted: a part of it could name a file that turns out to be edited.
# It is held in memory, since the disk may be full.
remove_known() {
  local meta=$1 paths status=0
  paths=$(list_unchanged "$meta" | as_text) || return
  printf %s "$paths" | from_text | remove_listed || status=$?
  # That is how xargs says that the modes did not allow it all.
  ((status == 0 || status == 123))
}

list_unchanged() {
  local meta=$1
  sorted_entries | also_in entries_of known_records "$meta" | filter '^[ l?]' | paths_of_entries | sorted |
    not_in list_changed "$meta"
}

# No seal is trusted here: a file is hashed before its last name goes.
list_changed() {
  local meta=$1
  list_edited known_records "$meta" -links 1 | columns 67- | without_twins | followed_by list_unreadable | sorted -u
}

# An altered file that several releases share is rescued with the last of them.
without_twins() {
  local path
  while IFS= read -r -d '' path; do
    has_twin "$path" || printf '%s\0' "$path" || return
  done
}

has_twin() {
  local path=$1 other
  for other in "$root_path"/releases/{[0-9]*,.[0-9]!(*.waste)}; do
    [[ $path -ef $other/$path && ! $other -ef . && ! -L $other && ! -L $other/$path ]] || continue
    ! is_plain_directory "$other" "${path%/*}" || return 0
  done
  return 1
}

# All that is not a directory, cannot be deleted as known, and is not below a writable path.
list_precious() {
  local meta=$1 writable below
  read_writable writable "$meta"
  pattern_below below "${writable[@]}"
  if [[ ! -f $meta/manifest ]]; then
    printf '.\0'
    return
  fi
  sorted_entries | filter '^[ l?u]' | filter -v -E "^[ ?u]$below" | paths_of_entries | sorted -u | not_in list_unchanged "$meta"
}

rescue() {
  local name=$1 tree=releases/.$1 release=${1%%.*} place count=1
  make_owners_directory "$root_path/rescued" 2>/dev/null
  [[ -w rescued ]] || return
  place=rescued/$release
  while [[ -e $place || -L $place ]]; do place=rescued/$release.$((++count)); done
  if share_mount releases rescued; then
    rename "$tree" "$place" || return
    flush_directory rescued || return
  else
    rescue_by_copy "$tree" "$place" || return
  fi
  note rescued "$place"
}

# The copy is whole and on disk before the original goes.
rescue_by_copy() {
  local tree=$1 place=$2 draft=.pawl/rescuing
  remove_upload "$PWD/$draft"
  if ! copy_tree "$tree" "$draft" || ! rename "$draft" "$place"; then
    remove_upload "$PWD/$draft"
    return 1
  fi
  flush_disks rescued || return
  rename "$tree" "$tree.waste" || return
  remove_waste
}

remove_waste() {
  local waste=(releases/.*.waste) path
  ((${#waste[@]})) || return 0
  read_mounts
  for path in "${waste[@]}"; do
    holds_mount "${path#*/}" || remove_trees "$path"
  done
  return 0
}
