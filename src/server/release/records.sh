# Records of what a tree holds. A record is 64 characters of SHA-256 or dashes, a space, and then an entry: one letter
# for its kind and a ./path. The kinds of a manifest are " " (a file), x (its executable bit), d and l. A tree may have:
#
#   ?   a device, pipe or socket      m   a mode that pawl does not give      u   what this user cannot read
#
# A function that lists a tree lists the working directory. SKIPPED is a pattern for directories to leave out.

readonly no_hash=----------------------------------------------------------------

# --- What is there

# list_entries PREFIX [SKIPPED]
list_entries() {
  local prefix=$1 skipped=${2-}
  walk_tree "$skipped" -type l -printf "${prefix}l%p//%l\0" \
    -o -type f -printf "$prefix %p\0" \
    \( ! -perm -100 -o -printf "${prefix}x%p\0" \) \
    \( -perm 644 -o -perm 444 -o -perm 755 -o -perm 555 \
    -o -printf "${prefix}m%p\0" \( -readable -o -printf "${prefix}u%p\0" \) \) \
    -o -type d -printf "${prefix}d%p\0" \
    \( -perm -755 ! -perm /022 -o -printf "${prefix}m%p\0" \( -readable -executable -o -printf "${prefix}u%p\0" -prune \) \) \
    -o \( -type p -o -type s -o -type b -o -type c \) -printf "$prefix?%p\0"
}

# The tree's records, but for those of its files' content.
list_structure() { list_entries "$no_hash " | filter -v "^$no_hash [ u]"; }

# walk_readable TEST…: leaves out the directories that this user cannot read.
walk_readable() { walk_tree '' -type d ! \( -readable -executable \) -prune -o "$@"; }

list_files() { walk_readable -type f -readable -print0 | sorted; }

hash_tree() {
  local tree=$1
  inside "$tree" list_files | inside "$tree" hash_listed | followed_by inside "$tree" list_structure | sorted
}

# --- What should be there

# What pawl put into a release: the build and its own additions.
placed_records() {
  local meta=$1 older=()
  find_older_records older "$meta"
  sort -z -m -- "$meta"/{manifest,added} "${older[@]}"
}

# The same, without what a shared path or the before-switch hook took the place of.
published_records() {
  local meta=$1
  if [[ -s $meta/gone ]]; then
    placed_records "$meta" | not_in_file "$meta/gone"
  else
    placed_records "$meta"
  fi
}

own_records() {
  local meta=$1
  if [[ -s $meta/own ]]; then cat -- "$meta/own"; fi
}

known_records() {
  local meta=$1
  published_records "$meta" | followed_by own_records "$meta" | sorted
}

# An adopted release has no manifest, so it is hashed. One that is missing has no records.
manifest_of() {
  local release=$1
  if has_passport "$release"; then
    cat -- ".pawl/meta/$release.meta/manifest"
  elif [[ $release && -d releases/$release ]]; then
    hash_tree "releases/$release/"
  fi
}

# --- From records to paths

# entries_of PRODUCER…, and files_of: the sorted entries, or the files' paths, of a producer's records.
entries_of() { "$@" | cut -z -c 66- | sorted; }

files_of() { "$@" | filter '^[0-9a-f]' | paths_of_records | sorted; }

paths_of_records() { cut -z -c 67-; }

paths_of_entries() { cut -z -c 2- | filter -o -P '(?s)^.*?(?=//|\z)'; }

# The paths of files and links that differ between two releases, without their "./".
list_changes() {
  local old=$1 new=$2
  manifest_of "$old" | differing_from manifest_of "$new" | filter -o -P '(?s)^\t?.{64} [ xl]\./\K.*?(?=//|\z)' | sorted -u
}

# pattern_below VARIABLE PATH…: an extended regular expression for each ./PATH and all that is below it.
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
