# Moves what is left of a retired release to ROOT/rescued, and reports what retention has left anywhere.

# Returns 1 if the tree is still there.
rescue_rest() {
  local tree=$1 meta=$2 release=${1#releases/.} count place
  if [[ ! -d $tree ]]; then return 0; fi
  release=${release%%.*} place=rescued/${release%%.*}
  # What pawl knows, and only could not delete, is not worth rescuing.
  count=$(list_unknown "$tree" "$meta" | filter -c '') || return
  ((count > 0)) || return
  for ((count = 2; ; count++)); do
    if [[ ! -e $place && ! -L $place ]]; then break; fi
    place=rescued/$release.$count
  done
  if ! ensure_directories rescued || ! move_to_rescued "$tree" "$meta" "$place"; then
    note unrescued "$release"
    return 1
  fi
  note rescued "$place"
  [[ ! -d $tree || -L $tree ]]
}

# All that is not a directory, cannot be deleted as known, and is not in a writable path.
list_unknown() {
  local tree=$1 meta=$2 writable
  if [[ ! -f $meta/manifest ]]; then
    printf '.\0'
    return
  fi
  read_writable_pattern writable "$meta" || return
  inside "$tree" list_entries '' | filter '^[ l?u]' | filter -v -E "^[ ?u]$writable" | paths_of_entries | sorted -u |
    not_in list_deletable "$tree" "$meta"
}

move_to_rescued() {
  local tree=$1 meta=$2 place=$3 draft=.pawl/rescuing
  if share_mount releases rescued; then
    rename "$tree" "$place" && flush_directory rescued
    return
  fi
  remove_upload "$PWD/$draft"
  if ! copy_tree "$tree" "$draft" || ! rename "$draft" "$place"; then
    remove_upload "$PWD/$draft"
    return 1
  fi
  flush_disks rescued || return
  # What the copy has counts as known from now on, and is deleted like the rest: if it has not changed since.
  if [[ ! -L $tree ]]; then
    hash_tree "$place" | followed_by own_records "$meta" | sorted >"$meta/own.next" || return
    rename "$meta/own.next" "$meta/own" || return
    create_file "$meta/manifest" && create_file "$meta/added"
    delete_known "$tree" "$meta" "${tree%.last}.last"
  fi
}

# send_leftovers [NAME…]: what retention has put aside or could not remove. The named are known to be no trouble.
send_leftovers() {
  local rescued=(rescued/*) size points path stuck=()
  if ((${#rescued[@]})); then
    announce measure unknown
    size=$(size_of_trees rescued/) || fail read rescued
    send rescued_bytes $((size * 1024))
  fi
  if [[ ! -d releases ]]; then return; fi
  read_mounts
  mounts_below points '*'
  send_each mounted "${points[@]}"
  for path in releases/.[0-9]* .pawl/meta/*.retired .pawl/uploads.*/*; do
    if [[ -O $path && ($path == *.retired || " $* " == *" ${path#releases/.} "*) ]]; then continue; fi
    list_stuck_directories "$path" | mapfile -d '' -O "${#stuck[@]}" stuck || fail read "$path"
  done
  if is_preview; then stuck=("${stuck[@]/#/previews/$preview_name/}"); fi
  send stuck_count "${#stuck[@]}"
  send_each stuck "${stuck[@]:0:10}"
}

# Directories that this user can neither empty nor open.
list_stuck_directories() {
  allow_status_1 walk "$1" -type d ! -uid "$EUID" \( ! -writable -o ! -readable -o -perm -1000 \) ! -empty -print0 -prune 2>/dev/null
}
