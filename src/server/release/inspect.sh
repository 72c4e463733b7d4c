# Finds where a release differs from its records. There are two depths:
#
#   quick   hashes the published files that do not look as the listing has them
#   full    hashes all published files

# The ./paths that the last inspection found: published files that are missing or altered, strays, and changed modes.
inspection_altered=() inspection_strays=() inspection_modes=()
# And the published files that no other release may take. These may lie in a writable path too.
inspection_unusable=()

# The check before a switch, and verify's. Gives the cause to refuse the release for, or nothing.
find_damage() {
  local variable=$1 release=$2 depth=$3
  printf -v "$variable" ''
  forget_inspection
  if ! is_pawls_release "$release"; then return 0; fi
  announce_work inspect "$release"
  if ! has_records "$release"; then
    printf -v "$variable" no-records
    return 0
  fi
  inspect_release "releases/$release" ".pawl/meta/$release.meta" "$depth" || fail inspect "$release"
  if ((${#inspection_altered[@]})); then printf -v "$variable" damaged; fi
}

# For the slow work before a switch.
object_if_damaged() {
  local release=$1 damage
  find_damage damage "$release" quick
  case $damage in
    no-records) object no-records ;;
    damaged)
      object damaged
      send_inspection
      ;;
  esac
}

# Leaves out the writable paths. Fails if a tool does.
inspect_release() {
  local tree=$1 meta=$2 depth=$3 writable
  forget_inspection
  if [[ $depth == quick && ! -s $meta/writable ]] && is_as_listed "$tree" "$meta"; then return 0; fi
  read_writable_pattern writable "$meta" || return
  compare_with_records "$tree" "$meta" "$depth" "$writable"
}

# compare_with_records TREE META DEPTH SKIPPED
compare_with_records() {
  local tree=$1 meta=$2 differences
  if [[ ! -r $tree || ! -x $tree ]]; then
    inspection_altered=(.) inspection_unusable=(.)
    return 0
  fi
  # A file may be deleted between the walk and its hash. The next try finds it missing.
  for _ in 1 2 3; do
    # shellcheck disable=SC2034 # read by its name
    if list_differences "$@" | mapfile -d '' differences; then
      classify_differences "$tree" "$meta" differences
      return
    fi
  done
  return 1
}

# Entries that the tree has and should not; after a tab, those that it lacks; and the records of edited files.
list_differences() {
  local tree=$1 meta=$2 skipped=$4 writable
  read_writable_pattern writable "$meta" || return
  inside "$tree" list_entries '' "$skipped" | sorted | not_in entries_of own_records "$meta" |
    differing_from entries_of published_records "$meta" | filter -v -E "^[ dlmx?]$writable" | followed_by list_edited "$@"
}

list_edited() {
  local tree=$1 meta=$2 depth=$3 skipped=$4
  if [[ $depth == quick ]]; then
    list_suspects "$meta" inside "$tree" list_tree "$skipped"
  else
    inside "$tree" list_tree "$skipped" | filter '^f' | paths_of_listing | sorted
  fi | hash_and_compare "$tree" published_records "$meta"
}

# hash_and_compare TREE PRODUCER…: hashes the files on stdin that the producer has records for, and prints the records
# that differ from its own. It passes over what this user cannot read.
hash_and_compare() {
  local tree=$1 beginning
  mapfile -d '' -n 1 beginning
  if ((${#beginning[@]} == 0)); then return 0; fi
  { printf '%s\0' "${beginning[@]}" && cat; } | also_in files_of "${@:2}" | not_in list_unreadable "$tree" |
    inside "$tree" hash_listed | not_in "${@:2}"
}

list_unreadable() { inside "$1" walk_readable -type f ! -perm -444 ! -readable -print0 | sorted; }

# classify_differences TREE META ARRAY
classify_differences() {
  local tree=$1 meta=$2 difference path writable extra=() modes=() changed=() unreadable=() directories=()
  local -n all_differences=$3
  # A path is named once, for the gravest of its differences.
  local -A named=()
  read_writable_pattern writable "$meta" || return
  for difference in "${all_differences[@]}"; do
    path=${difference%%//*} path=.${path#*.}
    case $difference in
      [\ l?].*) if [[ -e $tree/$path || -L $tree/$path ]]; then extra+=("$path"); fi ;;
      [mx].* | $'\t'x.*) modes+=("$path") ;;
      u.*) unreadable+=("$path") ;;
      d.*) directories+=("$path") ;;
      $'\t'[dm].*) ;;
      *) changed+=("$path") ;;
    esac
  done
  # Another owner or mode is no damage, so a file that cannot be hashed is judged by its size and time.
  if ((${#unreadable[@]})); then
    list_written "$meta" inside "$tree" list_tree | also_in list_unreadable "$tree" | also_in files_of published_records "$meta" |
      mapfile -d '' -O "${#changed[@]}" changed || return
  fi
  inspection_unusable=("${changed[@]}" "${unreadable[@]}")
  name_once inspection_altered "${changed[@]}"
  name_once inspection_strays "${extra[@]}"
  # A directory that was added is no stray by itself, and its mode is its maker's.
  for path in "${directories[@]}"; do named[$path]=true; done
  name_once inspection_modes "${modes[@]}"
}

# name_once ARRAY PATH…: a step of classify_differences, whose `named` and `writable` it uses.
name_once() {
  local -n findings=$1
  local path
  for path in "${@:2}"; do
    if [[ -z ${named[$path]-} && ! $path =~ ^$writable ]]; then findings+=("$path"); fi
    named[$path]=true
  done
}

forget_inspection() { inspection_altered=() inspection_strays=() inspection_modes=() inspection_unusable=(); }

found_anything() { ((${#inspection_altered[@]} + ${#inspection_strays[@]} + ${#inspection_modes[@]})); }

is_whole_release() { ! found_anything && ((${#inspection_unusable[@]} == 0)); }

# A few paths of each kind, and how many there are.
send_inspection() {
  send altered_count "${#inspection_altered[@]}" stray_count "${#inspection_strays[@]}" mode_count "${#inspection_modes[@]}"
  send_each altered "${inspection_altered[@]:0:10}"
  send_each strays "${inspection_strays[@]:0:10}"
  send_each modes "${inspection_modes[@]:0:10}"
}
