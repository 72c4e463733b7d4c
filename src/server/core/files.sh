# Small files of state, and the reserve that lets them be written on a full disk.
# Freeing blocks would not do: once root has filled a disk, ext4 gives freed blocks to root alone. So the journal and
# a few empty spare files own blocks beyond their ends. A spare becomes a new file, or gives up its inode for a link.

readonly reserve_spares=(.pawl/reserve/{1..6}) reserve_bytes=65536

# read_number VARIABLE FILE: leaves the variable alone unless the file is one number. Editors' additions do not count.
read_number() {
  local variable=$1 file=$2 content=''
  [[ -f $file ]] || return
  # `read` succeeds only at a NUL or at the limit, and both mean that this is no number.
  if IFS= read -r -d '' -n 64 content <"$file"; then return 1; fi
  [[ ${content#$'\xef\xbb\xbf'} =~ ^[[:space:]]*${number_pattern}[[:space:]]*$ ]] || return
  printf -v "$variable" %s "${BASH_REMATCH[1]}"
}

# read_line VARIABLE FILE: the first line, or nothing if there is no such file.
read_line() {
  local variable=$1 file=$2
  printf -v "$variable" ''
  if [[ -f $file ]]; then IFS= read -r "${variable?}" <"$file" || true; fi
}

# read_text VARIABLE FILE: all of it, or nothing if it cannot be read.
read_text() {
  local variable=$1 file=$2
  printf -v "$variable" ''
  if [[ -f $file && -r $file ]]; then IFS= read -r -d '' "${variable?}" <"$file" || true; fi
}

# For small files. Two that are missing are the same.
have_same_content() {
  local left=() right=()
  if [[ -e $1 ]]; then mapfile -d '' left <"$1" || return; fi
  if [[ -e $2 ]]; then mapfile -d '' right <"$2" || return; fi
  [[ ${left[*]@Q} == "${right[*]@Q}" ]]
}

# write_file PATH LINE…: whole or not at all, and durably. Only under the lock.
write_file() {
  local path=$1 next=.pawl/next directory=.
  if [[ $path == */* ]]; then directory=${path%/*}; fi
  if ! printf '%s\n' "${@:2}" 2>/dev/null >"$next"; then
    find_spare next
    printf '%s\n' "${@:2}" >>"$next" || fail write "$path"
  fi
  flush_files "$next" || fail write "$path"
  rename "$next" "$path" || fail write "$path"
  flush_directory "$directory" || fail write "$path"
}

remove_file() {
  local path=$1
  if [[ ! -e $path ]]; then return; fi
  rm -f -- "$path" || fail write "$path"
  flush_directory "${path%/*}" || fail write "$path"
}

# Makes an empty file if there is none. The journal is made from a spare, if one is left.
ensure_file() {
  local path=$1 spare=''
  if [[ -e $path ]]; then return; fi
  find_spare spare
  if [[ $spare && $path == journal.jsonl ]]; then
    rename "$spare" "$path" || fail write "$path"
  else
    with_inode create_file "$path" || fail write "$path"
  fi
}

ensure_directories() {
  local path
  for path; do
    if [[ ! -d $path ]]; then mkdir -p -- "$path" || return; fi
  done
}

create_file() { : >>"$1"; }

# Leaves the variable alone if no spare is left.
find_spare() {
  local variable=$1 path
  for path in "${reserve_spares[@]}"; do
    if is_spare "$path"; then printf -v "$variable" %s "$path"; fi
  done
}

is_spare() { [[ -w $1 && ! -s $1 ]]; }

# with_inode COMMAND…: tries again after giving up a spare, or else a release's signatures, which only save time.
with_inode() {
  local path
  if "$@" 2>/dev/null; then return; fi
  for path in "${reserve_spares[@]}" .pawl/meta/*.meta/{blocks,manifest.gz}; do
    if [[ -w $path ]]; then
      rm -f -- "$path"
      break
    fi
  done
  "$@"
}

# As far as there is room.
fill_reserve() {
  local path
  ensure_directories .pawl/reserve .pawl/cancelled
  for path in "${reserve_spares[@]}"; do
    if is_spare "$path"; then continue; fi
    if [[ -e $path ]]; then rm -f -- "$path"; fi
    create_file "$path" && preallocate "$path" "$reserve_bytes"
  done
  reserve_for_journal $((4 * reserve_bytes))
} 2>/dev/null

reserve_for_journal() {
  local bytes=$1 size
  size=$(stat -c %s -- journal.jsonl) || return
  preallocate journal.jsonl $((size + bytes))
}
