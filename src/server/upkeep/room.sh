# Makes room for an upload, only if it is short: first what retention would remove afterwards, then staged releases.

# How many bytes are still missing, as is_room_short last found.
room_missing=0
# The free space, if it was measured while the upload was on its way.
room_free=''

measure_room() {
  if [[ -d releases ]]; then room_free=$(free_space releases) || room_free=''; fi
}

make_room() {
  local release
  if ! has new_bytes || ! is_room_short; then return; fi
  announce retire unknown
  sweep_abandoned_uploads
  if is_preview; then sweep_previews; fi
  retire_releases choose_surplus
  for release in "${retired_releases[@]}"; do note pruned "$release"; done
  clear_retired
  while is_room_short && would_waiting_releases_do; do
    retire_releases choose_waiting 1
    if ((${#retired_releases[@]} == 0)); then break; fi
    note evicted "${retired_releases[0]}"
    clear_retired
  done
}

# The client's figures can only make this remove what its --keep-releases could.
is_room_short() {
  local space=$room_free free_bytes free_inodes all_inodes bytes=${request[new_bytes]} inodes=${request[new_entries]-0}
  [[ -d releases ]] || return
  room_free=''
  if [[ -z $space ]]; then space=$(free_space releases) || fail read releases; fi
  read_numbers "$space" free_bytes free_inodes all_inodes
  if has_base && ! may_share_files; then
    inodes=${request[entries]-0}
    if ((free_bytes <= ${request[bytes]-0})) && ! can_reflink; then bytes=${request[bytes]-0}; fi
  fi
  room_missing=$((bytes - free_bytes))
  ((room_missing > 0 || (all_inodes > 0 && inodes > free_inodes)))
}

# read_numbers TEXT VARIABLE…: gives 0 for a word that is no number.
read_numbers() {
  local words variable index=0
  # shellcheck disable=SC2206 # they are digits and dashes
  words=($1)
  for variable in "${@:2}"; do
    if [[ ! ${words[index]-} =~ ^[0-9]+$ ]]; then words[index]=0; fi
    printf -v "$variable" %s "${words[index++]}"
  done
}

can_reflink() { try_workspace && cp --reflink=always -- max-generation "$workspace_path/clone"; } 2>/dev/null

# No staged release is given up for an upload that would not fit anyway.
would_waiting_releases_do() {
  local releases size
  choose_waiting releases
  ((${#releases[@]})) || return
  size=$(size_of_trees "${releases[@]/#/releases/}") || fail read releases
  ((size * 1024 >= room_missing))
}
