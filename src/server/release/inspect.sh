# shellcheck shell=bash
# Finds where a release differs from what pawl knows of it. How many of its files are hashed is the depth:
#
#   deep      all that were published
#   changed   those whose inode has changed since the release was sealed
#   written   the same, but not those that pawl may itself have touched by linking them into another release
#   glance    only those whose time shows an edit

# The ./paths that the last inspection found: published files that are missing or altered, strays, and changed modes.
inspection_altered=() inspection_strays=() inspection_modes=()
# And the published files that no other release may take, whatever the reason.
inspection_unusable=()

inspect_release() {
  local release=$1 depth=$2
  announce_work inspect "$release"
  inspect_tree "releases/$release" "$PWD/.pawl/meta/$release.meta" "$depth"
}

# Fails if a tool does.
inspect_tree() {
  local tree=$1 meta=$2 depth=$3 findings
  inspection_altered=() inspection_strays=() inspection_modes=() inspection_unusable=()
  if [[ ! -r $tree || ! -x $tree ]]; then
    inspection_modes=(.) inspection_unusable=(.)
    return
  fi
  [[ $depth == deep ]] || ! is_untouched "$tree" "$meta" "$depth" || return 0
  # shellcheck disable=SC2034 # read by its name
  inside "$tree" list_findings "$meta" "$depth" | mapfile -d '' findings || return
  classify_findings "$meta" findings
}

found_anything() { ((${#inspection_altered[@]} + ${#inspection_strays[@]} + ${#inspection_modes[@]})); }

# One pass settles the usual case: no directory has changed since the release was installed, and no file is suspect.
is_untouched() {
  local tree=$1 meta=$2 depth=$3 signs test future top=0 whole_time='^[0-9]*\.0*$'
  [[ -f $meta/directory-seal && -f $meta/seal && ! $meta/manifest -nt $meta/directory-seal ]] || return
  suspect_test test "$meta" "$depth"
  # pawl gives files whole seconds, so any other time shows an edit. Files that a hook made have any time.
  [[ ! -s $meta/own ]] || whole_time='^[0-9]*\.[0-9]*$'
  printf -v future '%(%s)T' -1
  # Retiring a release renames its top directory, so there only a change of entries counts.
  if [[ $depth == glance ]]; then
    [[ ! $tree -nt $meta/directory-seal ]] || return
    top=1
  fi
  signs=$(walk "$tree" -mindepth $top \( -newerct "@$((future + 2))" -o -newermt "@$((future + 2 * clock_tolerance))" \
    -o -type d -cnewer "$meta/directory-seal" -o -type f "${test[@]}" \) -printf 'changed\n' -quit \
    -o -type f -printf '%T@\n' 2>&1 | filter_lines -c -v "$whole_time") || return
  [[ $signs == 0 ]]
}

# suspect_test ARRAY META DEPTH: the test, for find, that marks a file to be hashed.
suspect_test() {
  local -n words=$1
  local meta=$2 depth=$3 now
  printf -v now '%(%s)T' -1
  words=(-true)
  [[ $depth != deep && -f $meta/seal ]] || return 0
  # A change that lies in the future shows that the clock has gone back, and then the seal proves nothing.
  words=(\( -cnewer "$meta/seal" -o -newerct "@$((now + 2))" \))
  [[ $depth != written ]] || words+=(-links 1)
  [[ $depth != glance || -s $meta/own ]] || words=(-false)
}

# list_suspects TEST…: the files that the test marks, and those whose time shows an edit.
list_suspects() {
  walk_readable -type f \( "$@" -printf '/%p\0' -o -printf '%T@/%p\0' \) | filter -v '^[0-9]*\.0*/' | after_field 1
}

# list_edited RECORDS META TEST…: the records of those suspects whose content is not what RECORDS has for them.
list_edited() {
  local records=$1 meta=$2
  list_suspects "${@:3}" | sorted | also_in files_of "$records" "$meta" | not_in list_unreadable | hash_listed |
    not_in "$records" "$meta"
}

list_unreadable() { walk_readable -type f ! -perm 644 ! -perm 755 ! -readable -print0 | sorted; }

# Entries that the tree has and should not; after a tab, those that it lacks; and whole records of edited files.
list_findings() {
  local meta=$1 depth=$2 test writable below_writable
  suspect_test test "$meta" "$depth"
  read_writable writable "$meta"
  pattern_below below_writable "${writable[@]}"
  # The site may be busy in there, and what is in them matters only to a release that would take it.
  [[ $depth == changed ]] || leave_out "${writable[@]}"
  sorted_entries | not_in entries_of own_records "$meta" | differing_from entries_of published_records "$meta" |
    filter -v -E "^[ dlmx?]$below_writable" | followed_by list_edited published_records "$meta" "${test[@]}"
}

# classify_findings META ARRAY
classify_findings() {
  local meta=$1 finding path writable changed=() extra=() modes=()
  local -n all_findings=$2
  # `excused` has the ./paths that are writable or closed.
  local -A named=() excused=()
  for finding in "${all_findings[@]}"; do
    path=${finding%%//*} path=.${path#*.}
    case $finding in
      [\ l?].*) extra+=("$path") ;;
      [mx].* | $'\t'x.*) modes+=("$path") ;;
      u.*) excused[$path]=closed inspection_unusable+=("$path") ;;
      t.*) inspection_unusable+=("$path") ;;
      d.*) named[$path]=true ;;
      $'\t'[dm].*) ;;
      *) changed+=("$path") ;;
    esac
  done
  read_writable writable "$meta"
  # shellcheck disable=SC2034 # read by its name
  for path in "${writable[@]}"; do excused[./$path]=writable; done
  for path in "${changed[@]}"; do
    inspection_unusable+=("$path")
    named[$path]=true
    # What cannot be seen is not known to be altered.
    is_within excused "$path" || inspection_altered+=("$path")
  done
  for path in "${extra[@]}"; do
    [[ ${named[$path]-} ]] || inspection_strays+=("$path")
    named[$path]=true
  done
  for path in "${modes[@]}"; do
    [[ ${named[$path]-} ]] || is_below "$path" "${writable[@]}" || inspection_modes+=("$path")
    named[$path]=true
  done
}

# is_within TABLE ./PATH: whether the path, or a directory above it, is one of the table's keys.
is_within() {
  local -n table=$1
  local path=$2
  until [[ ${table[$path]-} ]]; do
    [[ $path == */* ]] || return
    path=${path%/*}
  done
}

# is_below ./PATH DIRECTORY…
is_below() {
  local path=$1 directory
  for directory in "${@:2}"; do
    [[ $path/ != "./$directory"/* ]] || return 0
  done
  return 1
}

# A few paths of each kind, and how many there are.
send_inspection() {
  send altered_count "${#inspection_altered[@]}" stray_count "${#inspection_strays[@]}" mode_count "${#inspection_modes[@]}"
  send_each altered "${inspection_altered[@]:0:10}"
  send_each strays "${inspection_strays[@]:0:10}"
  send_each modes "${inspection_modes[@]:0:10}"
}

# For the slow work before a switch.
object_if_altered() {
  local release=$1 depth=$2
  inspect_release "$release" "$depth" || fail inspect "$release"
  ((${#inspection_altered[@]})) || return 0
  object damaged
  send_inspection
}

# A seal's time is when pawl last touched a release's files, or its directories.
seal() { : 2>/dev/null >"$1/seal"; }

seal_directories() { : 2>/dev/null >"$1/directory-seal"; }
