# shellcheck shell=bash
# Records of what a tree holds. A record is 64 characters of SHA-256 or dashes, a space, and then an entry: one letter
# for its kind and a ./path. The kinds of a manifest are " " (a file), x (its executable bit), d and l. A tree may have:
#
#   ?   a device, pipe or socket         u   what this user cannot read
#   m   a mode that pawl does not give   t   a time in the future
#
# A function that lists a tree lists the working directory.

readonly no_hash=----------------------------------------------------------------

# For find: prunes the directories that leave_out was given.
manifest_left_out=()

# leave_out DIRECTORY…: no later listing of this subshell has them. find fails if a directory goes while it walks.
leave_out() {
  local path
  for path; do
    ! is_plain_directory . "$path" || manifest_left_out+=(-type d -samefile "./$path" -prune -o)
  done
}

# list_entries PREFIX
list_entries() {
  local p=$1 future
  printf -v future '@%(%s)T' -1
  future=@$((${future#@} + 2 * clock_tolerance))
  walk . -mindepth 1 "${manifest_left_out[@]}" -type l -printf "${p}l%p//%l\0" \
    -o -type f -printf "$p %p\0" \
    \( ! -perm -100 -o -printf "${p}x%p\0" \) \
    \( ! -newermt "$future" -o -printf "${p}t%p\0" \) \
    \( -perm 644 -o -perm 755 -o -printf "${p}m%p\0" \( -readable -o -printf "${p}u%p\0" \) \) \
    -o -type d -printf "${p}d%p\0" \
    \( -perm -755 ! -perm /022 -o -printf "${p}m%p\0" \( -readable -executable -o -printf "${p}u%p\0" -prune \) \) \
    -o -printf "$p?%p\0"
}

sorted_entries() { list_entries '' | sorted; }

# walk_readable TEST…: leaves out the directories that list_entries marks as unreadable.
walk_readable() { walk . "${manifest_left_out[@]}" -type d ! \( -readable -executable \) -prune -o "$@"; }

list_files() { walk_readable -type f -readable -print0; }

# The tree's records, but for those of its files' content.
list_structure() { list_entries "$no_hash " | filter -v "^$no_hash [ ut]"; }

# compose_records PRODUCER…: the tree's records, given a producer of its files' records.
compose_records() { list_structure | followed_by "$@" | sorted; }

hash_files() { list_files | hash_listed; }

manifest_of() {
  local release=$1
  if has_passport "$release"; then
    print_files ".pawl/meta/$release.meta/manifest"
  else
    inside "releases/$release/" compose_records hash_files
  fi
}

# What pawl put into a release: the build, its own additions, and the assets that a pawl before 3.0.0 kept.
placed_records() {
  local meta=$1
  merged "$meta"/{manifest,added,kept}
}

# The same, without what a shared path or the before-switch hook took the place of.
published_records() {
  local meta=$1
  if [[ -s $meta/gone ]]; then
    placed_records "$meta" | not_in print_files "$meta/gone"
  else
    placed_records "$meta"
  fi
}

own_records() {
  local meta=$1
  [[ ! -s $meta/own ]] || print_files "$meta/own"
}

known_records() {
  local meta=$1
  published_records "$meta" | followed_by own_records "$meta" | sorted
}

# entries_of PRODUCER…, and files_of: the sorted entries, or the files' paths, of a producer's records.
entries_of() { "$@" | columns 66- | sorted; }

files_of() { "$@" | filter '^[0-9a-f]' | columns 67- | sorted; }

# Turns entries into their ./paths.
paths_of_entries() { columns 2- | filter -o -P '(?s)^.*?(?=//|\z)'; }

# pattern_below VARIABLE PATH…: for grep -E, matches each ./PATH and all that is below it.
pattern_below() {
  local variable=$1 path character choices=''
  for path in "${@:2}"; do
    for character in "\\" . '[' '(' ')' '*' + '?' '{' '|' '^' '$'; do path=${path//"$character"/"\\$character"}; done
    choices+="|${path//$'\n'/.}"
  done
  # With no path, it matches nothing: no entry goes on with three slashes.
  choices=${choices:-|//}
  printf -v "$variable" %s "\\./(${choices#|})(/|\$)"
}

# The paths of files and links that differ between two releases, without their "./". Either may be missing.
list_changes() {
  local old=$1 new=$2
  manifest_or_nothing "$old" | differing_from manifest_or_nothing "$new" |
    filter -o -P '(?s)^\t?.{64} [ xl]\./\K.*?(?=//|\z)' | sorted -u
}

manifest_or_nothing() { [[ -z $1 || ! -d releases/$1 ]] || manifest_of "$1"; }
