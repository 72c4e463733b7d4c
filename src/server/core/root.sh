# shellcheck shell=bash
# The root, which is the script's working directory while it exists.

readonly root_format=1
root_path='' root_entered=''

choose_root() { root_path=$(server_path "$1") || fail root "$1"; }

server_path() {
  local path=$1
  [[ $path != \~ && $path != \~/* ]] || path=$HOME${path#\~}
  [[ $path == /* ]] || path=$HOME/$path
  resolve_path "$path"
}

enter_root() {
  local format=0 known=$root_format
  enter_site "$root_path"
  has_root || return 0
  read_number format .pawl/format
  ! holds_previews || known=$previews_format
  ((format <= known)) || abort refused format "$format"
}

# The root itself, or one of its previews.
enter_site() {
  local path=$1
  root_entered=''
  [[ -e $path ]] || return 0
  cd -- "$path" || fail root "$path"
  root_entered=true
  [[ ! -e .pawl || -x .pawl ]] || fail root "$path/.pawl"
}

has_root() { [[ $root_entered ]]; }

has_state_directory() { has_root && [[ -d .pawl ]]; }

# inside DIRECTORY COMMAND…
inside() (
  cd -- "$1" || exit
  "${@:2}"
)

# is_plain_directory TOP PATH: whether TOP/PATH is a directory that is reached through no link below TOP.
is_plain_directory() {
  local top=$1 path=./$2
  while [[ $path != . ]]; do
    [[ -d $top/$path && ! -L $top/$path ]] || return
    path=${path%/*}
  done
}
