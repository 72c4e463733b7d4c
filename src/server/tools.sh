# The uses of outside programs that need a reason, or a form that GNU's tools and uutils both take.
# Lists are NUL-ended and sorted as bytes. A function named *_listed reads its paths from stdin.

readonly tools_needed=(base64 cat chgrp chmod chown comm cp cut dd df du find flock grep gzip id ln mkdir mktemp mv nice nproc
  paste readlink realpath rm sha256sum sort split stat sync tail tar timeout touch uniq xargs)

# Prints the first tool that does not do what pawl needs, or "fit". It writes nothing.
# BusyBox's tools and old versions fail here.
probe_tools() {
  local sum
  sum=$(sha256sum -z /dev/null | cut -z -c 1-8 | paste -z -d '' - /dev/null | base64 -w0)
  if [[ $sum != ZTNiMGM0NDIA ]]; then
    echo coreutils
  elif [[ $(find /dev/null -ignore_readdir_race -readable -printf %y) != c ]]; then
    echo find
  elif [[ $(printf 'a\nb\0' | grep -z -a --line-buffered -c -v -x c) != 1 ]]; then
    echo grep
  elif ! tar -c -f /dev/null -i --warning=no-unknown-keyword -T /dev/null; then
    echo tar
  elif ! flock -s -w 1 -E 75 0 </dev/null; then
    echo flock
  else
    echo fit
  fi
}

has_tool() { type -P "$1" >/dev/null; }

is_busybox() { [[ $("$1" --help 2>&1 </dev/null) == *BusyBox* ]]; }

# --- Durability

# Without -d, uutils flushes every disk and hides errors.
flush_files() { sync -d -- "$@"; }

# Only a full fsync is sure to cover a directory's entries, and uutils' sync has none.
flush_directory() { dd if=/dev/null conv=fsync,notrunc status=none 1<"$1"; }

flush_disks() { sync -f -- "$@"; }

# Gives files blocks beyond their end, where the file system can.
preallocate() {
  local file=$1 bytes=$2
  fallocate -n -l "$bytes" -- "$file" 2>/dev/null
}

# --- Names

rename() { mv -f -T -- "$1" "$2"; }

# The only way in which uutils replaces a link to a directory. Not for directories: uutils would walk them.
move_into() { mv -f -t "$1" -- "${@:2}"; }

make_link() {
  local target=$1 path=$2
  ln -s -f -T -- "$target" "$path"
}

make_temporary_directory() { mktemp -d -p /dev/shm pawl.XXXXXXXX || mktemp -d -t pawl.XXXXXXXX; }

# uutils' nice refuses arguments that are not UTF-8.
remove_listed() { nice xargs -0r rm -f --; }

remove_trees() { nice rm -rf --one-file-system -- "$@"; }

# --- Copies. The directories above each listed file must exist in the destination.

link_listed() { xargs -0r -n 2000 -P 4 cp -l -P --parents -t "$1"; }

# It makes the directories itself.
link_with_parents() { xargs -0r cp -l -P --parents -t "$1"; }

# GNU's cp puts each link in its place by a rename.
replace_listed() { xargs -0r cp -l -f -P --parents -t "$1"; }

copy_listed() {
  xargs -0r -n 2000 -P 4 cp -P --parents --reflink=auto --remove-destination --no-preserve=mode --preserve=timestamps -t "$1"
}

duplicate_listed() { xargs -0r cp -P --parents --reflink=auto --preserve=mode,ownership,timestamps -t "$1"; }

copy_tree() { cp -a -T --reflink=auto -- "$1" "$2"; }

# --- Attributes

set_time_listed() { xargs -0r touch -d "@$1"; }

# --- Looking

# walk START TEST…: follows no link, and stays on one file system.
walk() { find "$1" -xdev -ignore_readdir_race "${@:2}"; }

# The same for a tree that a site writes to. find's option does not cover a directory that vanishes, so its complaints
# are read, in the C locale.
walk_changing() {
  local complaints status=0
  { complaints=$(walk "$@" 2>&1 >&4) || status=$?; } 4>&1
  if ((status == 1)) && [[ $complaints ]]; then
    complaints=$(printf '%s\n' "$complaints" | filter_lines -v -E "find: '.*': (No such file|Not a directory|Too many levels)") || return
    if [[ -z $complaints ]]; then return 0; fi
    printf '%s\n' "$complaints" >&2
  fi
  return $status
}

# walk_tree SKIPPED TEST…: all below the working directory, but for the directories that the pattern matches.
walk_tree() {
  local skipped=$1
  if [[ $skipped ]]; then set -- '' -regextype posix-extended -type d -regex "$skipped" -prune -o "${@:2}"; fi
  walk_changing . -mindepth 1 "${@:2}"
}

# The paths that match the glob, and that a process has open for writing.
list_written_by_processes() { allow_status_1 find /proc/[0-9]*/fd/ -perm -200 -lname "$1" -printf '%l\0' 2>/dev/null; }

# Whether the file's mode lets this user run it. `test -x` also asks its mount.
has_executable_mode() {
  [[ $(find -L "$1" -maxdepth 0 \( -uid "$EUID" -perm -100 -o ! -uid "$EUID" -perm -001 \) -printf .) ]]
}

selinux_label() { find -H "$1" -maxdepth 0 -printf %Z; }

# In KiB. What cannot be read is not counted.
size_of_trees() {
  local total
  total=$(allow_status_1 du -s -c -k -x -- "$@" 2>/dev/null | tail -n 1) || return
  printf %s "${total%%[!0-9]*}"
}

# Free bytes, free inodes and all inodes.
free_space() {
  local table
  table=$(df -B1 --output=avail,iavail,itotal -- "$1") || return
  printf %s "${table##*$'\n'}"
}

# Status 1 is "no match" for grep, and "not all of it" for find, du and rm. A tool that was killed still fails.
allow_status_1() { "$@" || (($? == 1)); }

# --- Lists

# -S keeps sort from spilling into a temporary directory. It takes only what it needs.
sorted() { sort -z -S 512M "$@"; }

sorted_output() { "$@" | sorted; }

# after_field COUNT [FILE…]
after_field() { cut -z -d / -f "$(($1 + 1))-" "${@:2}"; }

filter() { allow_status_1 grep -z -a "$@"; }

filter_lines() { allow_status_1 grep -a "$@"; }

# Whether stdin has the same lines as the file, in the same order.
is_same_as() { comm -z -3 --nocheck-order -- "$1" - | { ! read -r -d '' _; }; }

not_in_file() { comm -z -23 -- - "$1"; }

also_in_file() { comm -z -12 -- - "$1"; }

# with_output TOOL… -- PRODUCER…: runs TOOL on two files, its own stdin and PRODUCER's output. No status is lost.
with_output() (
  local tool=() input
  while [[ $1 != -- ]]; do
    tool+=("$1")
    shift
  done
  exec {input}<&0
  "${@:2}" </dev/null {input}<&- | "${tool[@]}" "/dev/fd/$input" -
)

not_in() { with_output comm -z -23 -- "$@"; }

also_in() { with_output comm -z -12 -- "$@"; }

# What only the producer has comes with a tab before it.
differing_from() { with_output comm -z -3 -- "$@"; }

followed_by() { with_output cat -- "$@"; }

# --- Hashes

hash_input() {
  local sum
  sum=$(sha256sum) || return
  printf %s "${sum:0:64}"
}

# Records of the named files. The names are put back, because uutils spoils those that are not UTF-8.
hash_named() {
  printf '%s\0' "$@" | { sha256sum -z -- "$@" | cut -z -c 1-66 | paste -z -d '' - /dev/fd/3; } 3<&0
}

# Turns paths into sorted records, on every core if there are many.
hash_listed() {
  local first
  mapfile -d '' -n 16 first
  if ((${#first[@]} == 16)); then
    { printf '%s\0' "${first[@]}" && cat; } | hash_in_parallel | sorted
  elif ((${#first[@]} > 0)); then
    hash_named "${first[@]}" | sorted
  fi
}

# split waits for one worker before it ends the next one's input, so each goes to the background and prints a dot when
# it has succeeded. grep writes each record whole, so that the workers' output cannot mix.
hash_in_parallel() (
  local workers records dots
  workers=$(nproc) || exit
  workers=$((workers < 16 ? workers : 16))
  unset SSH_CLIENT SSH2_CLIENT
  export -f hash_named
  exec {records}>&1
  local batches="xargs -0r bash -o pipefail -c 'hash_named \"\$@\"' -"
  local worker="set -o pipefail; { $batches | grep -z -a --line-buffered '' >&$records && printf .; } <&0 &"
  dots=$(SHELL=$BASH split -n "r/$workers" -t '\0' --filter="$worker") || exit
  ((${#dots} == workers))
)

# --- Bytes

# Reads no more than it copies. Without notrunc, uutils would empty a file on stdout.
copy_bytes() { dd bs=64K count="$1" iflag=count_bytes,fullblock conv=notrunc status=none; }

# Also reports on stderr: at the end, and each second in which a block has come. A block is one packet of SSH.
copy_bytes_with_progress() { dd bs=32K count="$1" iflag=count_bytes,fullblock conv=notrunc status=progress; }

# GNU tar refuses "..", strips a leading "/", and makes links that could lead outside only after all else.
unpack_into() { tar -x -f - -C "$1" -b 128 -i -m --no-same-owner --no-same-permissions --warning=no-unknown-keyword; }

# --- Processes

# take_flock SECONDS [-s] DESCRIPTOR: gives status 75 if the time runs out.
take_flock() { flock -E 75 -w "$@"; }

# become_user UID NAME GID COMMAND…: with an empty environment, since that user could read it.
# A user without an account gets the group that is given, unless it is the superuser's.
become_user() {
  local uid=$1 name=$2 gid=$3
  if [[ $name == UNKNOWN ]]; then exec -c setpriv --reuid="$uid" --regid="$uid" --groups=$((gid == 0 ? uid : gid)) "${@:4}"; fi
  gid=$(id -g -- "$name") || exit
  exec -c setpriv --reuid="$uid" --regid="$gid" --init-groups "${@:4}"
}

become_limited() {
  local seconds=$1 program=$2
  exec timeout -k 2 "$seconds" "$program"
}
