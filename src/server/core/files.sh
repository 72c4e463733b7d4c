# shellcheck shell=bash
# Small files of state, and the reserve that lets them be written on a full disk.
# Freeing blocks would not do: once root has filled a disk, ext4 gives freed blocks to root alone. So the journal and
# a few empty spare files own blocks beyond their ends. A spare becomes a new file, or gives up its inode for a link.

readonly reserve_spares=(.pawl/reserve/{1..6}) reserve_bytes=65536

# read_number VARIABLE FILE: leaves the variable alone unless the file is one number. Editors' additions do not count.
read_number() {
  local variable=$1 file=$2 content=''
  [[ -f $file ]] || return 1
  # `read` succeeds only at a NUL or at the limit, and both mean that this is no number.
  ! IFS= read -r -d '' -n 64 content <"$file" || return 1
  [[ ${content#$'\xef\xbb\xbf'} =~ ^[[:space:]]*${number_pattern}[[:space:]]*$ ]] || return 1
  printf -v "$variable" %s "${BASH_REMATCH[1]}"
}

# read_line VARIABLE FILE: the first line, or nothing if there is no such file.
read_line() {
  local variable=$1 file=$2
  printf -v "$variable" ''
  [[ ! -f $file ]] || IFS= read -r "${variable?}" <"$file" || true
}

# read_text VARIABLE FILE: all of it, or nothing if it cannot be read.
read_text() {
  local variable=$1 file=$2
  printf -v "$variable" ''
  if [[ -f $file && -r $file ]]; then IFS= read -r -d '' "${variable?}" <"$file" || true; fi
}

# write_file PATH LINE…: whole or not at all, and durably. Only under the lock.
write_file() {
  local path=$1 next=.pawl/next directory=.
  [[ $path != */* ]] || directory=${path%/*}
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
  [[ -e $path ]] || return 0
  remove_files "$path" || fail write "$path"
  flush_directory "${path%/*}" || fail write "$path"
}

# Makes an empty file if there is none, from a spare if one is left.
ensure_file() {
  local path=$1 spare=''
  [[ ! -e $path ]] || return 0
  find_spare spare
  if [[ $spare && $path == journal.jsonl ]]; then
    rename "$spare" "$path" || fail write "$path"
  else
    with_inode create_file "$path" || fail write "$path"
  fi
}

create_file() { : >>"$1"; }

# Leaves the variable alone if no spare is left.
find_spare() {
  local variable=$1 path
  for path in "${reserve_spares[@]}"; do
    [[ ! -w $path || -s $path ]] || printf -v "$variable" %s "$path"
  done
}

# with_inode COMMAND…: tries again after giving up a spare, or else a release's signatures, which only save time.
with_inode() {
  local path
  "$@" 2>/dev/null && return
  for path in "${reserve_spares[@]}" .pawl/meta/*.meta/{blocks,manifest.gz}; do
    [[ -w $path ]] || continue
    remove_files "$path"
    break
  done
  "$@"
}

# As far as there is room.
fill_reserve() {
  local path size
  reclaim_directory .pawl/reserve
  make_directories_once .pawl/reserve .pawl/cancelled
  for path in "${reserve_spares[@]}"; do
    [[ ! -w $path || -s $path ]] || continue
    [[ ! -e $path ]] || remove_files "$path"
    create_file "$path" && preallocate "$path" "$reserve_bytes"
  done
  size=$(size_of_file journal.jsonl) || return
  preallocate journal.jsonl $((size + 4 * reserve_bytes))
} 2>/dev/null

make_directories_once() {
  local path
  for path; do [[ -d $path ]] || make_directories "$path" || return; done
}

# For what outlasts a release. If root made it for itself, the root's owner could never add to it.
make_owners_directory() {
  local path=$1
  [[ ! -d $path ]] || return 0
  make_owners_directory "${path%/*}" || return
  make_directories "$path" || return
  ((EUID != 0)) || [[ -O $root_path ]] || copy_owner "$root_path" "$path"
}

# A run as root leaves files of its own in .pawl, which the owner of .pawl can still replace.
reclaim_file() { [[ ! -e $1 || -w $1 ]] || remove_files "$1"; }

# What it holds is still needed, or could not be removed, unless it is empty.
reclaim_directory() { [[ ! -d $1 || -w $1 ]] || rename "$1" "$1.$RANDOM$RANDOM"; }
