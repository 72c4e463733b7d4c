# Deletes retired releases. Only what pawl knows, and finds unchanged, is deleted, and by name. Whatever is left then is
# rescued, so a file that appears at the last moment is safe too. A name here is RELEASE.ID.

# delete_retired SECONDS NAME…: waits so long for another job that is deleting.
delete_retired() {
  local seconds=$1 name queue
  if (($# == 1)); then return; fi
  # One at a time: of two releases that share a file, the second must see that it has the last name.
  exec {queue}<.pawl/meta || return
  if take_flock "$seconds" "$queue"; then
    read_mounts
    for name in "${@:2}"; do
      if ! holds_mount ".$name"; then unless_in_use ".pawl/meta/$name.retired" delete_release "$name"; fi
    done
  fi
  exec {queue}<&-
}

list_retired() {
  local -n names=$1
  names=(.pawl/meta/*.retired)
  names=("${names[@]##*/}")
  names=("${names[@]%.retired}")
}

delete_release() {
  local name=$1 tree=releases/.$1 meta=.pawl/meta/$1.retired status=0
  open_to_owner "$tree"
  if is_preview; then
    # Nothing in a preview is rescued.
    remove_trees "$tree" && remove_trees "$meta"
    return
  fi
  if [[ -d $tree && ! -L $tree ]]; then
    [[ -w $tree ]] || return
    discard_writable "$tree" "$meta" || return
    delete_known "$tree" "$meta" "$tree.last" || return
  fi
  rescue_rest "$tree" "$meta" || status=$?
  if [[ -d $tree.last ]]; then
    delete_known "$tree.last" "$meta" || return
    rescue_rest "$tree.last" "$meta" || return
  fi
  ((status == 0)) && remove_trees "$meta"
}

# What cannot be deleted is moved beside the tree, so that it is not rescued with the rest.
discard_writable() {
  local tree=$1 meta=$2 paths path
  read_writable paths "$meta" || return
  for path in "${paths[@]}"; do
    if is_plain_directory "$tree" "$path"; then remove_trees "$tree/$path" || rename "$tree/$path" "$tree.$RANDOM.waste"; fi
  done
  return 0
}

# delete_known TREE META [SECOND]. A process may write to a file between its hash and its deletion. So a file that is to
# lose its last name first gets another in the directory SECOND, where nothing can open it, and is hashed again there.
delete_known() {
  local tree=$1 meta=$2 second=${3-} encoded status=0
  # Without its records, nothing in it is known.
  if [[ -f $meta/manifest ]]; then
    # The whole list comes first, since a part of it may name an edited file. It is in memory, since the disk may be full.
    encoded=$(list_deletable "$tree" "$meta" | base64 -w0) || return
    if [[ $second ]] && mkdir -p -- "$second"; then
      printf %s "$encoded" | base64 -d | also_in list_last_names "$tree" | inside "$tree" link_with_parents "$PWD/$second"
    fi
    printf %s "$encoded" | base64 -d | inside "$tree" remove_listed || status=$?
  fi
  # That is how xargs says that the modes did not allow it all.
  ((status == 0 || status == 123)) && allow_status_1 walk "$tree" -depth -type d -empty -delete
}

list_deletable() {
  local tree=$1 meta=$2
  inside "$tree" list_entries '' | sorted | also_in entries_of known_records "$meta" | filter '^[ l?]' | paths_of_entries |
    sorted | not_in sorted_output list_unsafe "$tree" "$meta"
}

# The files that are open for writing, that cannot be read, or that have changed. In this order, so that no write
# falls between the first and the last.
list_unsafe() {
  local tree=$1 meta=$2
  list_open_files "${tree%.last}" || return
  list_unreadable "$tree" || return
  list_suspects "$meta" inside "$tree" list_tree | followed_by list_last_names "$tree" | sorted -u |
    hash_and_compare "$tree" known_records "$meta" | paths_of_records | unless_in_other_release "$tree"
}

list_last_names() { inside "$1" walk_readable -type f -links 1 -print0 | sorted; }

# As far as this user may see into processes.
list_open_files() {
  local name=${1##*/} files=() path
  list_written_by_processes "*/$name/*" | mapfile -d '' files || return
  for path in "${files[@]% (deleted)}"; do printf './%s\0' "${path#*/"$name"/}"; done
}

# An altered file that several releases share is rescued with the last of them.
unless_in_other_release() {
  local tree=$1 path other
  while IFS= read -r -d '' path; do
    for other in releases/{[0-9]*,.[0-9]!(*.waste)}; do
      if [[ $other == "$tree" || ! $tree/$path -ef $other/$path || -L $other || -L $other/$path ]]; then continue; fi
      if is_plain_directory "$other" "${path%/*}"; then continue 2; fi
    done
    printf '%s\0' "$path" || return
  done
}

remove_waste() {
  local waste=(releases/.*.waste) path
  if ((${#waste[@]})); then read_mounts; fi
  for path in "${waste[@]}"; do
    if ! holds_mount "${path#*/}"; then remove_trees "$path"; fi
  done
}
