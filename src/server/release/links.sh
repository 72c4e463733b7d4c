# A publish that leaves out a --shared path of the live release would hide what is there, such as every upload.

# An adopted release, and its links into ROOT/shared. They are looked for once, and so not under the lock.
links_release='' links_found=()

# find_dropped_links VARIABLE ALLOWED PATH…: the live release's shared paths that are not at or below one of these, and
# that no pattern on the lines of ALLOWED matches. They are given one a line.
find_dropped_links() {
  local variable=$1 allowed=$2 linked path kept left_out=() pattern
  pattern_below kept "${@:3}"
  read_live_links linked
  for path in "${linked[@]}"; do
    if [[ -e current/$path && ! ./$path =~ ^$kept ]]; then left_out+=("$path"); fi
  done
  while [[ $allowed == *$'\n'* ]] && ((${#left_out[@]})); do
    pattern=${allowed%%$'\n'*} allowed=${allowed#*$'\n'}
    printf '%s\0' "${left_out[@]}" | filter -v -P -e "$pattern" | mapfile -d '' left_out || fail protocol allow
  done
  local IFS=$'\n'
  printf -v "$variable" %s "${left_out[*]}"
}

read_live_links() {
  local -n live_links=$1
  local live=${state[live]}
  if [[ -z $live ]] || has_passport "$live"; then
    read_shared "$1" "$live"
    return
  fi
  if [[ $links_release != "$live" ]]; then
    if ! is_locked; then announce inspect unknown; fi
    inside "releases/$live/" walk_readable -type l -lname '*/shared/*' -printf '%P\0' | sorted | mapfile -d '' links_found ||
      fail read "releases/$live"
    links_release=$live
  fi
  # shellcheck disable=SC2034 # the caller's array
  live_links=("${links_found[@]}")
}
