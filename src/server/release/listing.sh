# A release's listing is what a walk of it showed when it was last known to be whole. As with git's index, a file that
# still looks the same need not be hashed. A listing that is stale or lost costs only time. It has one line for each
# entry, in the order of the walk:
#
#   KIND MODE INODE CTIME/SIZE MTIME/./PATH
#
# A write changes the second part. The first also changes when pawl links the file, or deletes another of its names.

readonly listing_line='%y %m %i %C@/%s %T@/%p\0'

# list_tree [SKIPPED]
list_tree() { walk_tree "${1-}" -printf "$listing_line" -type d ! \( -readable -executable \) -prune; }

without_ctimes() { after_field 1 "$@"; }

paths_of_listing() { after_field 2; }

read_listings() {
  local meta
  for meta; do
    if [[ -f $meta/listing && -r $meta/listing ]]; then cat -- "$meta/listing" || return; fi
  done
}

is_as_listed() {
  local tree=$1 meta=$2
  [[ -s $meta/listing ]] && inside "$tree" list_tree | is_same_as "$meta/listing"
}

# Whether the listing on stdin has the sizes and mtimes of the stored one.
has_listed_versions() {
  local meta=$1
  [[ -s $meta/listing ]] && without_ctimes | with_output is_same_as -- without_ctimes "$meta/listing"
}

# list_suspects META PRODUCER…: of the producer's listing, the files that may differ from what was published.
list_suspects() {
  local meta=$1
  "${@:2}" | list_touched "$meta" | followed_by list_written "$@" | sorted -u
}

# Releases share inodes, so a ctime that has moved on is explained if a later listing has it.
list_touched() {
  local meta=$1 other latest=$1
  for other in .pawl/meta/*.meta; do
    if [[ $other/listing -nt $latest/listing ]]; then latest=$other; fi
  done
  filter '^f' | sorted | not_in sorted_output read_listings "$meta" "$latest" ".pawl/meta/${state[live]}.meta" |
    paths_of_listing
}

# list_written META PRODUCER…: of the producer's listing, the files whose size or mtime is new.
list_written() {
  local meta=$1
  "${@:2}" | file_versions | not_in versions_of read_listings "$meta" | after_field 1 | sorted
}

file_versions() { filter '^f' | without_ctimes | sorted; }

versions_of() { "$@" | file_versions; }

# Inspects the release, writable paths and all. If it is whole, its listing is brought up to date.
inspect_and_relist() {
  local tree=$1 meta=$2 draft=$2/listing.$BASHPID is_drafted=''
  forget_inspection
  if is_as_listed "$tree" "$meta"; then return 0; fi
  # The draft comes first, so that it cannot hide a write that the inspection has missed.
  if [[ -w $meta && ! -s $meta/writable ]] && inside "$tree" list_tree >"$draft"; then is_drafted=true; fi
  local status=0
  compare_with_records "$tree" "$meta" quick '' || status=$?
  if [[ $is_drafted ]] && ((status == 0)) && is_whole_release; then rename "$draft" "$meta/listing"; fi
  if [[ -e $draft ]]; then rm -f -- "$draft"; fi
  return $status
}

# Takes the new ctimes into a listing that was up to date until pawl deleted other names of its files.
accept_ctimes() {
  local tree=$1 meta=$2 draft=$2/listing.$BASHPID
  if inside "$tree" list_tree >"$draft" && has_listed_versions "$meta" <"$draft"; then
    rename "$draft" "$meta/listing"
  else
    rm -f -- "$draft"
  fi
}
