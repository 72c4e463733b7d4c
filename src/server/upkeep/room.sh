# shellcheck shell=bash
# Makes room for an upload, only if it is short: first what retention would remove afterwards, then staged releases.

# How much is still missing, as is_room_short last found.
room_missing_bytes=0 room_missing_inodes=0
# The free space, if it was measured while the upload was on its way.
room_free=''

measure_room() { [[ ! -d releases ]] || room_free=$(free_space releases) || room_free=''; }

make_room() {
  local release
  has new_bytes || return 0
  is_room_short || return 0
  announce retire unknown
  sweep_abandoned_uploads
  ! is_preview || sweep_previews
  retire_releases choose_surplus
  for release in "${retired_releases[@]}"; do note pruned "$release"; done
  clear_retired
  while is_room_short && waiting_would_do; do
    retire_releases choose_waiting 1
    ((${#retired_releases[@]})) || break
    note evicted "${retired_releases[0]}"
    clear_retired
  done
}

# The client's figures can only make this remove what its --keep-releases could.
is_room_short() {
  local space free_bytes free_inodes all_inodes bytes=${request[new_bytes]} inodes=${request[new_entries]-0}
  [[ -d releases ]] || return
  space=$room_free room_free=''
  [[ $space ]] || space=$(free_space releases) || fail read releases
  read_words "$space" free_bytes free_inodes all_inodes
  if has_base && ! may_share_inodes; then
    inodes=${request[entries]-0}
    ((free_bytes > ${request[bytes]-0})) || can_reflink || bytes=${request[bytes]-0}
  fi
  room_missing_bytes=$((bytes - free_bytes))
  room_missing_inodes=$((all_inodes > 0 ? inodes - free_inodes : 0))
  ((room_missing_bytes > 0 || room_missing_inodes > 0))
}

# read_words TEXT VARIABLE…: numbers, with 0 for anything else.
read_words() {
  local words variable index=0
  # shellcheck disable=SC2206 # they are digits and dashes
  words=($1)
  for variable in "${@:2}"; do
    [[ ${words[index]-} =~ ^[0-9]+$ ]] || words[index]=0
    printf -v "$variable" %s "${words[index++]}"
  done
}

can_reflink() { try_workspace && reflink max-generation "$workspace_path/clone"; } 2>/dev/null

# No staged release is given up for an upload that would not fit anyway.
waiting_would_do() {
  local releases size
  choose_waiting releases
  ((${#releases[@]})) || return
  size=$(size_of_trees "${releases[@]/#/releases/}") || fail read releases
  ((size * 1024 >= room_missing_bytes))
}
